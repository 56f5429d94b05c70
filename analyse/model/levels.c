#include "analyse/model/levels.h"

#include <math.h>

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

/* Adds up the levels of one process after another. */
struct level_sum {
	const struct profile *profile;
	double *levels;
	int64_t process;
	double own[TIME_MOST_BINS];
};

static void switch_process(struct level_sum *sum, int64_t process)
{
	if (!sum->levels)
		sum->levels = allocate(sum->profile->axis.bins, sizeof(*sum->levels));
	for (uint32_t bin = 0; process != sum->process && bin < sum->profile->axis.bins; bin++) {
		sum->levels[bin] += sum->own[bin];
		sum->own[bin] = 0;
	}
	sum->process = process;
}

/* The times count from the start of the process. */
static void raise_level(struct level_sum *sum, int64_t process, int64_t from_ns, int64_t to_ns, int64_t bytes)
{
	if (process == ABSENT)
		return;
	const struct process *owner = &sum->profile->processes.items[process];
	const int64_t times[] = { from_ns, to_ns };
	uint32_t bins[LENGTH(times)];
	for (size_t i = 0; i < LENGTH(times); i++)
		bins[i] = times_bin(sum->profile, process,
				    owner->start_ns +
					    (times[i] < owner->duration_ns ? times[i] : owner->duration_ns));
	switch_process(sum, process);
	for (uint32_t bin = bins[0]; bin <= bins[1]; bin++)
		sum->own[bin] = fmax(sum->own[bin], (double)bytes);
}

static double *finish(struct level_sum *sum)
{
	if (sum->levels)
		switch_process(sum, ABSENT);
	return sum->levels;
}

/* A point of the heap stands for the time before it. */
double *levels_heap(const struct profile *profile)
{
	const struct heap_point *points = profile->heap_points.items;
	struct level_sum sum = { .profile = profile };

	for (uint32_t i = 0; i < profile->heap_points.count; i++)
		raise_level(&sum, points[i].process,
			    i && points[i - 1].process == points[i].process ? points[i - 1].time_ns : 0,
			    points[i].time_ns, points[i].heap);
	return finish(&sum);
}

/* A reading of the resident size holds until the next. */
double *levels_resident(const struct profile *profile)
{
	const struct resident_point *points = profile->resident_points.items;
	const uint32_t count = profile->resident_points.count;
	struct level_sum sum = { .profile = profile };

	for (uint32_t i = 0; i < count; i++)
		raise_level(&sum, points[i].process, points[i].time_ns,
			    i + 1 < count && points[i + 1].process == points[i].process
				    ? points[i + 1].time_ns
				    : TIME_MAX_NS,
			    points[i].size);
	return finish(&sum);
}
