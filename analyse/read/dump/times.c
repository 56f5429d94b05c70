/* times.c - reads the facts that say when amounts came about. Each amount of a timed counter waits in a queue
 * until a "times" fact splits it among the bins, and the parts then go to the time spill of the options.
 * Without that spill these facts are skipped, so a report that needs no times does not pay for them. */
#include <inttypes.h>
#include <string.h>

#include "analyse/base/digits.h"
#include "analyse/model/times.h"
#include "analyse/read/dump/dump_reader.h"

static bool is_width(int64_t width_ns)
{
	int64_t steps = width_ns / TIME_LEAST_WIDTH_NS;

	return steps > 0 && width_ns % TIME_LEAST_WIDTH_NS == 0 && !(steps & (steps - 1)) &&
	       width_ns <= TIME_MAX_NS / TIME_MOST_BINS;
}

int times_read_axis_fact(const struct fact *fact)
{
	struct dump_reader *reader = fact->reader;
	struct profile *profile = reader->profile;
	struct recorded_axis axis;

	if (!reader->options->time_spill)
		return 0;
	if (facts_read_fields(fact, &axis, recorded_axis_fields) < 0)
		return -1;
	if (!is_width(axis.width_ns) || axis.bins < 1 || axis.bins > TIME_MOST_BINS || axis.start_ns < 0 ||
	    axis.start_ns % axis.width_ns || axis.start_ns > TIME_MAX_NS - axis.bins * axis.width_ns)
		return error_set(
			fact->err,
			"a time axis needs 1 to %d bins of 10 ms times a power of two, and a start that "
			"is a multiple of that",
			TIME_MOST_BINS);
	if (reader->axis.bins)
		return error_set(fact->err, "there is a second time axis for the same stacks");
	if (!reader->processes && !(reader->is_merged && reader->lists_summed_ranks))
		return error_set(fact->err, "a time axis comes before its process or its summed ranks");
	if (reader->process != ABSENT) {
		if (!process_has_times(&profile->processes.items[reader->process]))
			return error_set(fact->err,
					 "a process with a time axis needs a start and a duration");
		if (reader->process == profile->process_axes.count)
			*array_push(&profile->process_axes) = axis;
	} else if (!reader->processes && reader->summed_ranks.ranges.count) {
		profile->summed_width_ns = combined(COMBINE_MAX, profile->summed_width_ns, axis.width_ns);
	}
	reader->axis = axis;
	reader->has_axis = true;
	return 0;
}

int times_enqueue(struct dump_reader *reader, const struct spilled_amount *item, bool is_kept,
		  struct error *err)
{
	struct time_queue *queue = &reader->queue;

	if (!reader->axis.bins)
		return error_set(err, "an amount of a timed counter comes before any time axis");
	if (!queue->labels.count || memcmp(&queue->labels.items[queue->labels.count - 1], &reader->labels,
					   sizeof(reader->labels)) != 0)
		*array_push(&queue->labels) = reader->labels;
	*array_push(&queue->amounts) =
		(struct queued_amount){ *item, is_kept ? queue->labels.count - 1 : NO_INDEX };
	return 0;
}

/* Gives the parts in queue->parts to the amount at the front of the queue, and takes that off the queue. */
static int dequeue(struct dump_reader *reader, struct error *err)
{
	struct time_queue *queue = &reader->queue;
	const struct queued_amount *front = &queue->amounts.items[queue->front++];
	struct rank_spill *spill = reader->options->time_spill;

	if (front->labels != NO_INDEX && queue->spilled_labels != front->labels + 1) {
		rank_spill_label(spill, &queue->labels.items[front->labels], &reader->axis);
		queue->spilled_labels = front->labels + 1;
	}
	for (uint32_t i = 0; front->labels != NO_INDEX && i < queue->parts.count; i++) {
		const struct timed_amount *part = &queue->parts.items[i];
		struct spilled_amount item = { front->item.node,
					       front->item.column,
					       part->bin,
					       { part->count, part->value, part->value },
					       front->item.path };

		if ((part->count || part->value) && rank_spill_add(spill, &item, err) < 0) {
			reader->input->cannot_salvage = true;
			return -1;
		}
	}
	if (queue->front == queue->amounts.count)
		queue->front = queue->amounts.count = queue->labels.count = queue->spilled_labels = 0;
	return 0;
}

static bool take_bin(const char **at, int64_t bins, uint32_t *bin)
{
	uint64_t number;
	bool is_valid = digits_take(at, 10, &number) && number < (uint64_t)bins;

	*bin = (uint32_t)number;
	return is_valid;
}

/* Reads BIN:COUNT[:VALUE];...;BIN into queue->parts, for the amount at the front of the queue. */
static int take_parts(struct dump_reader *reader, const char **at, struct error *err)
{
	struct time_queue *queue = &reader->queue;
	const struct spilled_amount *whole = &queue->amounts.items[queue->front].item;
	const char *name = whole->column == NO_INDEX
				   ? "a counter"
				   : reader->profile->columns.items[whole->column].counter.name;
	const bool is_kept = queue->amounts.items[queue->front].labels != NO_INDEX;
	struct timed_amount rest = { .count = whole->amount.count, .value = whole->amount.value };
	bool has_fall = false;

	for (queue->parts.count = 0;; ++*at) {
		struct timed_amount part = { 0 };

		if (!take_bin(at, reader->axis.bins, &part.bin) ||
		    (queue->parts.count && part.bin <= queue->parts.items[queue->parts.count - 1].bin))
			return error_set(err, "the times of %s need bins below %" PRId64 ", in rising order",
					 name, reader->axis.bins);
		if (**at != ':') {
			rest.bin = part.bin;
			break;
		}
		bool is_valid = syntax_take_signed(at, ':', &part.count);
		part.value = part.count;
		if (!is_valid || (**at == ':' && !syntax_take_signed(at, ':', &part.value)) || **at != ';')
			return error_set(err, "the times of %s are not of the form BIN:COUNT:VALUE;BIN",
					 name);
		if (is_kept &&
		    (__builtin_mul_overflow(part.value, reader->periods[whole->column], &part.value) ||
		     __builtin_sub_overflow(rest.count, part.count, &rest.count) ||
		     __builtin_sub_overflow(rest.value, part.value, &rest.value)))
			return error_set(err, "a part of %s is too large", name);
		has_fall |= part.count < 0 || part.value < 0;
		*array_push(&queue->parts) = part;
	}
	*array_push(&queue->parts) = rest;
	if (is_kept && (has_fall || rest.count < 0 || rest.value < 0) && !time_counter_may_fall(name))
		return error_set(err, "the times of %s do not add up to its amount", name);
	return 0;
}

int times_read_times_fact(const struct fact *fact)
{
	struct dump_reader *reader = fact->reader;
	struct time_queue *queue = &reader->queue;

	for (const char *at = fact->value; reader->options->time_spill && syntax_next_item(&at);) {
		int64_t repeats = 1;

		if (!queue->amounts.count)
			return error_set(fact->err, "there are more times than amounts");
		if (take_parts(reader, &at, fact->err) < 0)
			return -1;
		if ((*at == '*' && (queue->parts.count > 1 || !syntax_take_signed(&at, '*', &repeats))) ||
		    repeats < 1 || (*at && *at != ' '))
			return error_set(fact->err, "an item of the times is not of the form BIN or BIN*N");
		if (repeats > queue->amounts.count - queue->front)
			return error_set(fact->err, "there are more times than amounts");
		for (int64_t i = 0; i < repeats; i++) {
			if (i) {
				queue->parts.items[0].count =
					queue->amounts.items[queue->front].item.amount.count;
				queue->parts.items[0].value =
					queue->amounts.items[queue->front].item.amount.value;
			}
			if (dequeue(reader, fact->err) < 0)
				return -1;
		}
	}
	return 0;
}

int times_leave_axis(struct dump_reader *reader, struct error *err)
{
	uint32_t waiting = reader->queue.amounts.count - reader->queue.front;

	if (waiting)
		return error_set(err, "the times of %u %s are missing", waiting,
				 waiting == 1 ? "amount" : "amounts");
	reader->axis = (struct recorded_axis){ 0 };
	return 0;
}

int times_salvage(struct dump_reader *reader, struct error *err)
{
	enum { STRIDE = 1031 }; /* a prime above any number of bins, so that each bin gets its turn */
	struct time_queue *queue = &reader->queue;

	for (uint64_t i = 0; queue->amounts.count; i++) {
		const struct queued_amount *front = &queue->amounts.items[queue->front];

		if (front->labels != NO_INDEX)
			column_add_time_error(&reader->profile->columns.items[front->item.column],
					      (struct time_error){ 0, llabs(front->item.amount.value) });
		queue->parts.count = 0;
		*array_push(&queue->parts) =
			(struct timed_amount){ 0, (uint32_t)(i * STRIDE % (uint64_t)reader->axis.bins),
					       front->item.amount.count, front->item.amount.value };
		if (dequeue(reader, err) < 0)
			return -1;
	}
	return 0;
}

/* Sets the column of a counter that a fact names, which is NO_INDEX if the options leave the counter out. */
static int find_column(const struct fact *fact, const char *name, uint32_t *column)
{
	const struct profile *profile = fact->reader->profile;

	*column = name ? profile_find_counter(profile, name) : NO_INDEX;
	if (*column != NO_INDEX && fact->reader->is_timed[*column])
		return 0;
	*column = NO_INDEX;
	return name && profile_left_out(profile, name)
		       ? 0
		       : error_set(fact->err, "a fact on times needs a timed counter of this dump");
}

int times_read_error_fact(const struct fact *fact)
{
	struct dump_reader *reader = fact->reader;
	struct time_error_fact read;
	struct time_error error;
	uint32_t column;

	if (!reader->options->time_spill)
		return 0;
	if (facts_read_fields(fact, &read, time_error_fields) < 0 ||
	    find_column(fact, read.counter, &column) < 0)
		return -1;
	if (column == NO_INDEX || (reader->is_skipping && !reader->is_merged))
		return 0;
	if (__builtin_mul_overflow(read.stack > 0 ? read.stack : 0, reader->periods[column], &error.stack) ||
	    __builtin_mul_overflow(read.estimated > 0 ? read.estimated : 0, reader->periods[column],
				   &error.estimated))
		return error_set(fact->err, "the error of the times of %s is too large", read.counter);
	column_add_time_error(&reader->profile->columns.items[column], error);
	return 0;
}

int times_read_range_fact(const struct fact *fact)
{
	struct time_range range;

	if (facts_read_fields(fact, &range, time_range_fields) < 0)
		return -1;
	if (range.from_ns < 0 || range.to_ns <= range.from_ns || range.to_ns > TIME_MAX_NS)
		return error_set(fact->err, "a range of time needs a start, and a later end");
	fact->reader->is_ranged = true;
	profile_widen_range(fact->reader->profile, range);
	return 0;
}

/* Reads BIN:VALUE:MPI:STACK. */
static bool take_stretch(const struct dump_reader *reader, const char **at, struct rank_stretch *stretch)
{
	int64_t period = reader->periods[stretch->column], stack;

	if (!take_bin(at, TIME_MOST_SUMMED_BINS, &stretch->bin) ||
	    !syntax_take_signed(at, ':', &stretch->value) ||
	    !syntax_take_signed(at, ':', &stretch->mpi_value) || !syntax_take_signed(at, ':', &stack) ||
	    (**at && **at != ' ') || stretch->mpi_value < 0 || stretch->mpi_value > stretch->value ||
	    stretch->value > PROFILE_MAX_TOTAL / period || stack < 0 || stack >= reader->summed_nodes.count)
		return false;
	stretch->value *= period;
	stretch->mpi_value *= period;
	stretch->node = reader->summed_nodes.items[stack];
	return true;
}

int times_read_rank_fact(const struct fact *fact)
{
	struct dump_reader *reader = fact->reader;
	struct rank_stretch stretch = { .process = reader->process };
	const char *counter = NULL, *at = "";

	if (!reader->options->time_spill || reader->options->has_range || reader->is_skipping)
		return 0;
	for (char *text, *rest = fact->value; (text = strsep(&rest, ","));) {
		const char *name = strsep(&text, "=");

		if (text && !strcmp(name, "counter"))
			counter = syntax_unescape(text);
		else if (text && !strcmp(name, "state"))
			stretch.state = dump_reader_intern(reader, text);
		else if (text && !strcmp(name, "thread"))
			stretch.thread = !strcmp(text, "1");
		else if (text && !strcmp(name, "stretches"))
			at = text;
	}
	if (find_column(fact, counter, &stretch.column) < 0)
		return -1;
	if (reader->process == ABSENT || !reader->axis.bins ||
	    !rank_set_has(&reader->summed_ranks, reader->profile->processes.items[reader->process].mpi_rank))
		return error_set(fact->err, "these times are of no summed rank that has a time axis");
	while (stretch.column != NO_INDEX && syntax_next_item(&at)) {
		if (!take_stretch(reader, &at, &stretch))
			return error_set(fact->err, "a rank's times are not of the form BIN:VALUE:MPI:STACK");
		packed_list_add(&reader->profile->rank_stretches, &stretch, sizeof(stretch));
	}
	return 0;
}

int times_read_resident_sizes_fact(const struct fact *fact)
{
	struct dump_reader *reader = fact->reader;
	int64_t last_ms = 0;

	/* A range has no other record of its resident size. */
	if ((!reader->options->time_spill && !reader->is_ranged) || reader->is_skipping)
		return 0;
	for (const char *at = fact->value; syntax_next_item(&at);) {
		int64_t time_ms, kibibytes;

		if (!syntax_take_signed(&at, '\0', &time_ms) || !syntax_take_signed(&at, ':', &kibibytes) ||
		    (*at && *at != ' ') || time_ms < last_ms || time_ms > TIME_MAX_NS / 1000000 ||
		    kibibytes < 0 || kibibytes > PROFILE_MAX_TOTAL / 1024)
			return error_set(fact->err, "the resident sizes are not of the form "
						    "MILLISECONDS:KIBIBYTES, in the order of time");
		resident_points_add(
			&reader->profile->resident_points,
			(struct resident_point){ reader->process, time_ms * 1000000, kibibytes * 1024 });
		last_ms = time_ms;
	}
	return 0;
}
