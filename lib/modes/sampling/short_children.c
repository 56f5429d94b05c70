/* short_children.c - a page that a process shares with its forked children. */
#include "lib/modes/sampling/short_children.h"

#include "lib/base/pages.h"
#include "lib/base/sys.h"
#include "lib/dump/format.h"
#include "lib/process/process.h"

#include <pthread.h>

struct totals {
	int owner; /* its pid */
	_Atomic uint64_t amounts[MODE_COUNT][PROFILER_MAX_COUNTERS];
};

static struct totals *_Atomic of_children, *for_parent;

static void before_fork(void)
{
	struct totals *none = NULL, *fresh = of_children ? NULL : pages_map_shared(sizeof(*fresh));

	if (fresh)
		fresh->owner = process.pid;
	if (fresh && !atomic_compare_exchange_strong(&of_children, &none, fresh))
		pages_unmap(fresh, sizeof(*fresh));
}

static void in_child(void)
{
	pages_unmap(for_parent, sizeof(*for_parent));
	for_parent = atomic_exchange(&of_children, NULL);
}

void short_children_start(void)
{
	static bool has_started;

	if (!has_started)
		pthread_atfork(before_fork, NULL, in_child);
	has_started = true;
}

bool short_children_is_orphan(void)
{
	return for_parent && for_parent->owner != SYS(getppid);
}

/* With -pk, a child's totals are mostly its parent's. */
void short_children_give(const struct profiler *profiler, unsigned index, uint64_t amount)
{
	if (for_parent && !process.options.keep_on_fork)
		for_parent->amounts[profiler->index][index] += amount;
}

uint64_t short_children_take(const struct profiler *profiler, unsigned index)
{
	return of_children ? atomic_exchange(&of_children->amounts[profiler->index][index], 0) : 0;
}

void short_children_explain(const char *counter, uint64_t taken, uint64_t total)
{
	if (taken < 2 || taken * 20 < total)
		return;
	format_fact("warning");
	format_plain(counter);
	format_plain(
		" includes, under [unsampled], the forked children that were too short-lived for a dump");
	format_end_fact();
}
