#include "analyse/model/levels.h"

#include "analyse/model/level_sum.h"
#include "analyse/model/times.h"

static bool is_waiting(const struct profile *profile, struct place place)
{
	const struct frame *frame = &profile->frames.items[profile->tree.nodes.items[place.node].key];

	return !string_compare(profile->labels.items[place.labels].state, "waiting") ||
	       (frame->kind == FRAME_MARKER && !string_compare(frame->name, "[waiting for a CPU]"));
}

double *levels_busy_ns(const struct profile *profile)
{
	uint32_t column = profile_find_counter(profile, "PERF_TICKS");

	if (column == NO_INDEX)
		column = profile_find_counter(profile, "WALL_TICKS");
	if (column == NO_INDEX || !times_cover(profile, &profile->columns.items[column]))
		return NULL;
	double *levels = allocate(profile->axis.bins, sizeof(*levels));
	struct timed_list list = times_list(profile, column, NULL);
	for (uint32_t i = 0; i < list.count; i++)
		if (!is_waiting(profile, profile->places.items[list.items[i].place]))
			levels[list.items[i].bin] += (double)list.items[i].value;
	array_free(&list);
	return levels;
}

static struct level_sum start_sum(const struct profile *profile, uint32_t points)
{
	return (struct level_sum){ &profile->axis,
				   .levels = points ? allocate(profile->axis.bins, sizeof(double)) : NULL };
}

double *levels_heap(const struct profile *profile)
{
	struct level_sum sum = start_sum(profile, profile->heap_points.count);

	for (uint32_t i = 0; i < profile->heap_points.count; i++) {
		const struct heap_point *point = &profile->heap_points.items[i];

		if (point->process != ABSENT)
			level_sum_add_heap(&sum, &profile->processes.items[point->process],
					   profile->start_offsets.items[point->process], point->time_ns,
					   point->heap);
	}
	level_sum_finish(&sum);
	return sum.levels;
}

double *levels_resident(const struct profile *profile)
{
	struct level_sum sum = start_sum(profile, profile->resident_points.runs.count);
	struct packed_cursor cursor = packed_list_all(&profile->resident_points);

	for (struct resident_point point; resident_points_next(&cursor, &point);)
		if (point.process != ABSENT)
			level_sum_add_reading(&sum, &profile->processes.items[point.process],
					      profile->start_offsets.items[point.process], point.time_ns,
					      point.size);
	level_sum_finish(&sum);
	return sum.levels;
}
