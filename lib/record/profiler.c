/* profiler.c - starts the profilers that the options ask for, and resets and reads their records. */
#include "lib/record/profiler.h"

#include "lib/base/clock.h"
#include "lib/loader/exports.h"
#include "lib/process/process.h"
#include "lib/record/axis.h"
#include "lib/record/threads.h"

#include <string.h>

struct profiler *profilers_first;

#define MODE_ADDRESS(member, name, ...) &(name),
static struct profiler *const by_row[MODE_COUNT] = { MODES(MODE_ADDRESS) };

/* Several rows of MODES may name one profiler. Such rows are adjacent, and the profiler is visited at the
 * first of them. */
static bool is_first_row(unsigned row)
{
	return !row || by_row[row] != by_row[row - 1];
}

static bool is_wanted(const struct profiler *profiler)
{
#define OR_ROW_WANTS(member, name, kind, ...) \
	|| (profiler == &(name) && MODE_IS_SET_##kind(process.options.member))
	return false MODES(OR_ROW_WANTS);
}

void profilers_start(void)
{
	struct profiler **tail = &profilers_first;

	axis_start();
	for (unsigned row = 0; row < MODE_COUNT; row++) {
		struct profiler *profiler = by_row[row];

		if (!is_first_row(row))
			continue;
		if (profiler->prepare)
			profiler->prepare();
		if (!is_wanted(profiler))
			continue;
		if (profiler->uses_clock)
			clock_start();
		if (profiler->start && !profiler->start())
			continue;
		if (!profiler->record_bytes)
			profiler->record_bytes = profiler->counter_count * sizeof(struct tally);
		if (!profiler->recorder_bytes)
			profiler->recorder_bytes = sizeof(struct recorder);
		profiler->index = (uint8_t)row;
		profiler->is_on = true;
		*tail = profiler;
		tail = &profiler->next;
	}
}

void profilers_activate(void)
{
#define MODE_GROUP(member, name, kind, option, ...) { #member, option },
	static const struct {
		const char *group, *option;
	} rows[MODE_COUNT] = { MODES(MODE_GROUP) };

	FOR_EACH_PROFILER(profiler) {
		profiler->is_active = true;
		if (profiler->activate)
			profiler->activate();
		if (!profiler->has_failed)
			exports_enable(rows[profiler->index].group,
				       *rows[profiler->index].option ? rows[profiler->index].option : NULL);
	}
}

static void clear_records(const struct profiler *profiler, const struct tree *tree)
{
	struct tree_cursor cursor = tree_cursor_start(tree);

	for (const struct node *node; (node = tree_cursor_next(&cursor));) {
		if (node->record && profiler->clear)
			profiler->clear(profiler_record(profiler, node->record));
		else if (node->record)
			memset(profiler_record(profiler, node->record), 0, profiler->record_bytes);
	}
}

void profilers_reset(bool in_fork)
{
	FOR_EACH_PROFILER(profiler) {
		for (enum loss cause = 0; cause < LOSS_COUNT; cause++)
			profiler->losses[cause] = 0;
		if (profiler->reset)
			profiler->reset(in_fork);
		if (in_fork) /* the child gets new trees */
			continue;
		FOR_EACH_THREAD(thread)
			clear_records(profiler, &threads_recorder(thread, profiler)->walk.tree);
	}
	if (!in_fork)
		axis_reset(false);
}

bool profiler_has_data(const struct profiler *profiler)
{
	if (profiler->has_data)
		return profiler->has_data();
	FOR_EACH_THREAD(thread) {
		if (threads_recorder(thread, profiler)->walk.tree.first_root)
			return true;
	}
	return false;
}

void profiler_read(const struct profiler *profiler, uint32_t id, struct value *values)
{
	const struct tally *tallies = profiler_record(profiler, id);

	if (profiler->read)
		profiler->read(tallies, values);
	for (unsigned i = 0; !profiler->read && i < profiler->counter_count; i++)
		values[i] = (struct value){ tallies[i].count, tallies[i].amount, tallies[i].amount };
}
