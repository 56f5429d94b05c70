/* time_range.c - applies --from and --to to what has been read: it finds their bins, and leaves only the
 * records that are true of that time. */
#include "analyse/load/steps.h"

#include "analyse/model/times.h"

/* Returns the range in the time of one process. */
static struct time_range range_of(const struct profile *profile, int64_t process)
{
	int64_t offset_ns = times_since_origin(profile, process, 0);

	return (struct time_range){ profile->range.from_ns - offset_ns, profile->range.to_ns - offset_ns };
}

/* A point stands for the time before it, so the first one after the range is moved to its end. */
static void cut_heap_points(struct profile *profile)
{
	struct heap_point before = { .process = ABSENT };
	uint32_t kept = 0;

	for (uint32_t i = 0; i < profile->heap_points.count; i++) {
		struct heap_point point = profile->heap_points.items[i];
		struct time_range range = range_of(profile, point.process);
		int64_t since_ns = before.process == point.process ? before.time_ns : 0;

		before = point;
		if (point.time_ns > range.to_ns)
			point = (struct heap_point){ point.process, range.to_ns, point.heap, ABSENT };
		if (before.time_ns > range.from_ns && since_ns < range.to_ns)
			profile->heap_points.items[kept++] = point;
	}
	profile->heap_points.count = kept;
}

/* A reading holds until the next, so the last one before the range is moved to its start. */
static void cut_resident_points(struct profile *profile)
{
	struct packed_cursor cursor = packed_list_all(&profile->resident_points);
	struct packed_list kept = { 0 };
	struct resident_point next;

	for (bool has_next = resident_points_next(&cursor, &next); has_next;) {
		struct resident_point point = next;
		struct time_range range = range_of(profile, point.process);

		has_next = resident_points_next(&cursor, &next);
		const bool is_last = !has_next || next.process != point.process;
		if (point.time_ns > range.to_ns || (is_last ? point : next).time_ns < range.from_ns)
			continue;
		point.time_ns = combined(COMBINE_MAX, point.time_ns, range.from_ns);
		resident_points_add(&kept, point);
	}
	packed_list_free(&profile->resident_points);
	profile->resident_points = kept;
}

/* A merged dump that was made with a range has nothing outside it. */
static struct bin_range bins_with_data(const struct profile *profile)
{
	const struct time_axis *axis = &profile->axis;

	if (!profile_is_ranged(profile))
		return (struct bin_range){ 0, axis->bins };
	uint32_t first = time_axis_bin(axis, axis->origin_ns + profile->range.from_ns);
	return (struct bin_range){ first,
				   time_axis_bin(axis, axis->origin_ns + profile->range.to_ns - 1) + 1 };
}

static int choose_bins(struct profile *profile, const struct input_options *options, struct error *err)
{
	const struct time_axis *axis = &profile->axis;
	struct bin_range asked, *bins = &profile->bins;

	if (time_axis_range(axis, &options->from, &options->to, &asked, err) < 0)
		return -1;
	if (asked.first >= bins->end || asked.end <= bins->first)
		return error_set(err, "the range is outside the time that was merged, which is %s",
				 time_range_phrase(axis, *bins, profile->strings));
	bins->first = asked.first > bins->first ? asked.first : bins->first;
	bins->end = asked.end < bins->end ? asked.end : bins->end;
	for (uint32_t i = 0; i < profile->columns.count; i++)
		if (profile_left_out(profile, profile->columns.items[i].counter.name))
			return error_set(err, "%s has times in only some of the dumps",
					 profile->columns.items[i].counter.name);
	return 0;
}

int time_range_choose(struct profile *profile, const struct input_options *options, const char *inputs,
		      struct error *err)
{
	const char *obstacle = times_find_axis(profile);

	if (obstacle && (options->read.has_range || options->needs_axis))
		return error_set(err, "%s", obstacle);
	if (obstacle)
		return 0;
	profile->bins = bins_with_data(profile);
	if (!options->read.has_range)
		return 0;
	if (choose_bins(profile, options, err) < 0)
		return error_set(err, "%s: %s", inputs, err->message);
	profile->range = (struct time_range){ time_axis_edge_ns(&profile->axis, profile->bins.first),
					      time_axis_edge_ns(&profile->axis, profile->bins.end) };
	profile_warn(profile, "This is only the time %s.",
		     time_range_phrase(&profile->axis, profile->bins, profile->strings));
	cut_heap_points(profile);
	cut_resident_points(profile);
	profile->heap_peaks.count = profile->heap_sizes.count = profile->resident_parts.count = 0;
	return 0;
}

void time_range_warn_of_inputs(struct profile *profile, bool has_range)
{
	if (profile->joins_ranges)
		profile_warn(profile,
			     "Several inputs were cut to a range before they were added. Each range counts "
			     "from its own earliest process, so those of one job may not line up; "
			     "for a job, give the range to one merge of the original dumps.");
	if (!has_range && profile->ranged_dumps && profile->ranged_dumps < profile->dumps)
		profile_warn(
			profile,
			"Only some of the inputs were cut to a range of time, and the others count whole.");
}

void time_range_explain(struct profile *profile, bool has_range)
{
	const bool has_edges = !has_range || profile->bins.first || profile->bins.end < profile->axis.bins;

	for (uint32_t i = 0; i < profile->columns.count; i++) {
		const struct column *column = &profile->columns.items[i];
		const char *error = time_error_sentence(
			&column->counter, column->time_error,
			(double)(column->total.value - 2 * column->falls.value), profile->strings);

		if (has_range && time_counter_may_fall(column->counter.name))
			profile_warn(
				profile,
				"%s is the growth in this time, and percentages are of what stacks gained.",
				column->counter.name);
		if (error && has_edges)
			profile_add_warning(profile, error, false);
	}
}
