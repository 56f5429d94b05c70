/* time_range.c - applies --from and --to to what has been read: it finds their bins, and leaves only the
 * records that are true of that time. */
#include "analyse/load/steps.h"

#include "analyse/model/times.h"

static bool is_inside(const struct profile *profile, int64_t process, int64_t time_ns)
{
	time_ns = times_since_origin(profile, process, time_ns);
	return time_ns >= profile->range.from_ns &&
	       (time_ns <= profile->range.to_ns || profile->bins.end == profile->axis.bins);
}

#define KEEP_INSIDE(profile, list)                                                                \
	do {                                                                                      \
		uint32_t kept = 0;                                                                \
		for (uint32_t i = 0; i < (list).count; i++)                                       \
			if (is_inside(profile, (list).items[i].process, (list).items[i].time_ns)) \
				(list).items[kept++] = (list).items[i];                           \
		(list).count = kept;                                                              \
	} while (0)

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
	KEEP_INSIDE(profile, profile->heap_points);
	KEEP_INSIDE(profile, profile->resident_points);
	profile->heap_peaks.count = profile->heap_sizes.count = profile->resident_parts.count = 0;
	return 0;
}
