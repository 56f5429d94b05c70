#include "analyse/report/export/merged_times.h"

/* These keep a reader's queue short, and the lines far below their limit. */
enum { MOST_WAITING = 12288, ITEMS_PER_FACT = 2048 };

static int compare_points(const void *left, const void *right, void *unused)
{
	const struct resident_point *a = left, *b = right;

	(void)unused;
	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->size, b->size);
}

static int compare_tracks(const struct rank_stretch *a, const struct rank_stretch *b)
{
	return COMPARE(a->column, b->column) ?: string_compare(a->state, b->state) ?: COMPARE(a->thread, b->thread);
}

static int compare_stretches(const void *left, const void *right, void *unused)
{
	const struct rank_stretch *a = left, *b = right;

	(void)unused;
	return compare_tracks(a, b) ?: COMPARE(a->bin, b->bin) ?: COMPARE(a->value, b->value);
}

static struct run_queue queue_runs(const struct packed_list *list, const uint32_t *process_positions)
{
	struct run_queue queue = { .list = list };

	for (uint32_t i = 0; i < list->runs.count; i++)
		if (list->runs.items[i].first_word != ABSENT)
			*array_push(&queue.runs) =
				(struct positioned_run){ process_positions[list->runs.items[i].first_word],
							 i };
	array_sort(&queue.runs, compare_first_uint64, NULL);
	return queue;
}

/* Takes the next run off the queue, and sets the cursor to it. Returns false unless it is of this process. */
static bool take_run(struct run_queue *queue, int64_t process, struct packed_cursor *cursor)
{
	if (queue->next == queue->runs.count ||
	    queue->list->runs.items[queue->runs.items[queue->next].run].first_word != process)
		return false;
	*cursor = packed_list_run(queue->list, queue->runs.items[queue->next++].run);
	return true;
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
	times->points = queue_runs(&profile->resident_points, process_positions);
	times->stretches = queue_runs(&profile->rank_stretches, process_positions);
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
	array_free(&times->points.runs);
	array_free(&times->stretches.runs);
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
	ARRAY(struct resident_point) points = { 0 };

	for (struct packed_cursor cursor; take_run(&times->points, process, &cursor);)
		for (struct resident_point point; resident_points_next(&cursor, &point);)
			*array_push(&points) = point;
	array_sort(&points, compare_points, NULL);
	for (uint32_t i = 0; i < points.count; i++) {
		if (i % ITEMS_PER_FACT == 0)
			dump_begin_fact(times->text, "resident-sizes");
		dump_put_number(i % ITEMS_PER_FACT ? " " : "", points.items[i].time_ns / 1000000, 10,
				times->text->out);
		dump_put_number(":", points.items[i].size / 1024, 10, times->text->out);
		if ((i + 1) % ITEMS_PER_FACT == 0 || i + 1 == points.count)
			dump_end_fact(times->text);
	}
	array_free(&points);
}

static void put_stretches(struct merged_times *times, int64_t process)
{
	ARRAY(struct rank_stretch) stretches = { 0 };
	const struct rank_stretch *last = NULL;
	FILE *out = times->text->out;

	for (struct packed_cursor cursor; take_run(&times->stretches, process, &cursor);)
		for (struct rank_stretch stretch; packed_next(&cursor, &stretch, sizeof(stretch));)
			if (times->columns[stretch.column].starts)
				*array_push(&stretches) = stretch;
	array_sort(&stretches, compare_stretches, NULL);
	for (uint32_t i = 0; i < stretches.count; i++) {
		const struct rank_stretch *stretch = &stretches.items[i];
		const struct counter *counter = &times->profile->columns.items[stretch->column].counter;
		bool is_first = !last || compare_tracks(last, stretch) != 0;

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
	array_free(&stretches);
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
