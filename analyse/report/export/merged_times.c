#include "analyse/report/export/merged_times.h"

/* These keep a reader's queue short, and the lines far below their limit. */
enum { MOST_WAITING = 12288, ITEMS_PER_FACT = 2048 };

static int compare_points(const void *left, const void *right, void *unused)
{
	const struct positioned *a = left, *b = right;

	(void)unused;
	return COMPARE(a->position, b->position) ?: record_compare(a->item, b->item, resident_point_fields);
}

static int compare_tracks(const struct rank_stretch *a, const struct rank_stretch *b)
{
	return COMPARE(a->column, b->column) ?: string_compare(a->state, b->state) ?: COMPARE(a->thread, b->thread);
}

static int compare_stretches(const void *left, const void *right, void *unused)
{
	const struct positioned *first = left, *second = right;
	const struct rank_stretch *a = first->item, *b = second->item;

	(void)unused;
	return COMPARE(first->position, second->position) ?: compare_tracks(a, b) ?: COMPARE(a->bin, b->bin)
									     ?: COMPARE(a->value, b->value);
}

static void index_column(struct timed_column *column, const struct profile *profile, uint32_t index)
{
	column->list = times_list(profile, index, NULL);
	column->starts = allocate((size_t)profile->places.count + 1, sizeof(*column->starts));
	for (uint32_t i = 0; i < column->list.count; i++)
		column->starts[column->list.items[i].place + 1]++;
	for (uint32_t place = 0; place < profile->places.count; place++)
		column->starts[place + 1] += column->starts[place];
}

void merged_times_init(struct merged_times *times, const struct profile *profile, struct dump_text *text,
		       const uint32_t *process_positions)
{
	*times = (struct merged_times){ profile, text,
					allocate(profile->columns.count, sizeof(*times->columns)),
					.stack_indices =
						allocate(profile->tree.nodes.count, sizeof(uint32_t)) };
	for (uint32_t i = 0; i < profile->columns.count; i++)
		if (times_cover(profile, &profile->columns.items[i]))
			index_column(&times->columns[i], profile, i);
	for (uint32_t i = 0; i < profile->resident_points.count; i++) {
		const struct resident_point *point = &profile->resident_points.items[i];

		if (point->process != ABSENT)
			*array_push(&times->points) =
				(struct positioned){ process_positions[point->process], point };
	}
	for (uint32_t i = 0; i < profile->rank_stretches.count; i++) {
		const struct rank_stretch *stretch = &profile->rank_stretches.items[i];

		if (times->columns[stretch->column].starts)
			*array_push(&times->stretches) =
				(struct positioned){ process_positions[stretch->process], stretch };
	}
	array_sort(&times->points, compare_points, NULL);
	array_sort(&times->stretches, compare_stretches, NULL);
}

void merged_times_free(struct merged_times *times)
{
	for (uint32_t i = 0; i < times->profile->columns.count; i++) {
		array_free(&times->columns[i].list);
		free(times->columns[i].starts);
	}
	free(times->columns);
	free(times->stack_indices);
	array_free(&times->waiting);
	array_free(&times->points);
	array_free(&times->stretches);
}

bool merged_times_has_parts(const struct merged_times *times, uint32_t column, uint32_t place)
{
	const uint32_t *starts = times->columns[column].starts;

	return starts && place != NO_INDEX && starts[place + 1] > starts[place];
}

void merged_times_after_amount(struct merged_times *times, uint32_t column, uint32_t place)
{
	if (times->columns[column].starts)
		*array_push(&times->waiting) = (struct waiting_amount){ column, place };
}

/* Returns the bin that holds the whole of a waiting amount, or NO_INDEX if it has parts in several. */
static uint32_t only_bin(const struct merged_times *times, struct waiting_amount amount)
{
	const struct timed_column *column = &times->columns[amount.column];
	uint32_t first = column->starts[amount.place], count = column->starts[amount.place + 1] - first;

	return count > 1 ? NO_INDEX : count ? column->list.items[first].bin : 0;
}

/* Returns the number of parts. */
static uint32_t put_parts(const struct merged_times *times, struct waiting_amount amount)
{
	const struct timed_column *column = &times->columns[amount.column];
	int64_t period = times->profile->columns.items[amount.column].counter.period;
	uint32_t first = column->starts[amount.place], end = column->starts[amount.place + 1];
	FILE *out = times->text->out;

	for (uint32_t i = first; i < end; i++) {
		const struct timed_amount *part = &column->list.items[i];

		dump_put_number(i > first ? ";" : "", part->bin, 10, out);
		if (i + 1 < end)
			dump_put_signed(":", part->count, out);
		if (i + 1 < end && part->value / period != part->count)
			dump_put_signed(":", part->value / period, out);
	}
	return end - first;
}

static void put_waiting(struct merged_times *times)
{
	const struct waiting_amount *waiting = times->waiting.items;
	FILE *out = times->text->out;
	uint32_t written = 0;

	for (uint32_t i = 0, end; i < times->waiting.count; i = end) {
		uint32_t bin = only_bin(times, waiting[i]);

		for (end = i + 1;
		     bin != NO_INDEX && end < times->waiting.count && only_bin(times, waiting[end]) == bin;)
			end++;
		if (written++)
			putc_unlocked(' ', out);
		else
			dump_begin_fact(times->text, "times");
		if (bin == NO_INDEX)
			written += put_parts(times, waiting[i]);
		else
			dump_put_number("", bin, 10, out);
		if (end - i > 1)
			dump_put_number("*", end - i, 10, out);
		if (written >= ITEMS_PER_FACT || end == times->waiting.count) {
			dump_end_fact(times->text);
			written = 0;
		}
	}
	times->waiting.count = 0;
}

void merged_times_after_line(struct merged_times *times, uint32_t node, bool is_summed)
{
	times->summed_lines += is_summed;
	if (is_summed && !times->stack_indices[node])
		times->stack_indices[node] = times->summed_lines;
	if (times->waiting.count >= MOST_WAITING)
		put_waiting(times);
}

void merged_times_begin_process(struct merged_times *times, int64_t process)
{
	const struct profile *profile = times->profile;

	if (!times_are_recorded(profile))
		return;
	if (process != ABSENT) {
		dump_put_fact(times->text, "time-axis", &profile->process_axes.items[process],
			      recorded_axis_fields);
	} else if (profile->summed_ranks.ranges.count) {
		struct time_axis axis = times_summed_axis(profile);

		dump_put_fact(times->text, "time-axis",
			      &(struct recorded_axis){ axis.start_ns, axis.width_ns, axis.bins },
			      recorded_axis_fields);
	}
}

static void put_points(struct merged_times *times, int64_t process)
{
	uint32_t written = 0;

	for (; times->next_point < times->points.count; times->next_point++) {
		const struct resident_point *point = times->points.items[times->next_point].item;

		if (point->process != process)
			break;
		if (written && written % ITEMS_PER_FACT == 0)
			dump_end_fact(times->text);
		if (written % ITEMS_PER_FACT == 0)
			dump_begin_fact(times->text, "resident-sizes");
		dump_put_number(written++ % ITEMS_PER_FACT ? " " : "", point->time_ns / 1000000, 10,
				times->text->out);
		dump_put_number(":", point->size / 1024, 10, times->text->out);
	}
	if (written)
		dump_end_fact(times->text);
}

static void put_stretches(struct merged_times *times, int64_t process)
{
	const struct rank_stretch *last = NULL;
	FILE *out = times->text->out;

	for (; times->next_stretch < times->stretches.count; times->next_stretch++) {
		const struct rank_stretch *stretch = times->stretches.items[times->next_stretch].item;
		const struct counter *counter = &times->profile->columns.items[stretch->column].counter;
		bool is_first = !last || compare_tracks(last, stretch) != 0;

		if (stretch->process != process)
			break;
		if (is_first && last)
			dump_end_fact(times->text);
		if (is_first) {
			dump_begin_fact(times->text, "rank-times");
			fputs("counter=", out);
			dump_put_escaped(counter->name, out);
			if (stretch->state)
				dump_put_text_field(times->text, "state", stretch->state);
			fputs(stretch->thread ? ",thread=1" : "", out);
		}
		dump_put_number(is_first ? ",stretches=" : " ", stretch->bin, 10, out);
		dump_put_number(":", stretch->value / counter->period, 10, out);
		dump_put_number(":", stretch->mpi_value / counter->period, 10, out);
		dump_put_number(":", (times->stack_indices[stretch->node] ?: 1) - 1, 10, out);
		last = stretch;
	}
	if (last)
		dump_end_fact(times->text);
}

void merged_times_end_process(struct merged_times *times, int64_t process)
{
	put_waiting(times);
	put_points(times, process);
	put_stretches(times, process);
}

void merged_times_put_errors(const struct merged_times *times)
{
	for (uint32_t i = 0; i < times->profile->columns.count; i++) {
		const struct column *column = &times->profile->columns.items[i];
		struct time_error_fact fact = { column->counter.name,
						column->time_error.stack / column->counter.period,
						column->time_error.estimated / column->counter.period };

		if (times->columns[i].starts && (fact.stack || fact.estimated))
			dump_put_fact(times->text, "time-error", &fact, time_error_fields);
	}
}
