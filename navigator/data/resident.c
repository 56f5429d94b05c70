#include "navigator/data/resident.h"

#include <math.h>

#include "analyse/model/checkpoint_age.h"

const struct resident_parts *resident_highest(const struct run *run, const struct scope *scope)
{
	const struct resident_parts *highest = NULL;
	for (uint32_t i = 0; i < run->resident_peaks.count; i++) {
		const struct resident_parts *parts = &run->resident_peaks.items[i];
		if (scope_has_process(scope, run, parts->process + 1) &&
		    (!highest || parts->peak > highest->peak))
			highest = parts;
	}
	return highest;
}

/* The time counts from the start of the process with this id. */
static uint32_t bin_of(const struct run *run, uint32_t process, int64_t time_ns)
{
	const double offset_ns =
		process <= run->start_offsets.count ? (double)run->start_offsets.items[process - 1] : 0;
	const double length_ns = (double)(run->axis.end_ns - run->axis.origin_ns);
	return time_axis_bin(&run->axis,
			     run->axis.origin_ns +
				     (int64_t)fmax(0, fmin(length_ns, offset_ns + (double)time_ns)));
}

/* A process that has only a checkpoint is taken to live on, since its next one may be due. */
uint32_t resident_bin_after(const struct run *run, uint32_t process)
{
	const struct process *own = process ? &run->processes.items[process - 1] : NULL;
	return own && own->duration_ns != ABSENT && !process_is_checkpoint(own)
		       ? bin_of(run, process, own->duration_ns) + 1
		       : run->axis.bins;
}

/* The readings of one process so far. */
struct course {
	uint32_t process, bin;
	double high, last; /* the highest reading in that bin, and the latest */
};

/* Adds the course up to the bin `end` to the sizes. There it reaches `next`. */
static void advance(struct course *course, double *sizes, uint32_t end, double next)
{
	if (end <= course->bin)
		return;
	sizes[course->bin] += course->high;
	for (uint32_t bin = course->bin + 1; bin < end; bin++)
		sizes[bin] +=
			course->last + (next - course->last) * (bin - course->bin) / (end - course->bin);
	course->bin = end;
	course->high = 0;
}

int resident_read_sizes(double *sizes, uint32_t *processes, const struct run *run, const struct scope *scope,
			struct error *err)
{
	struct course course = { 0 };
	struct query *query = database_select(
		run->db, "SELECT process_id, time_ns, size FROM ipp_resident_points", NULL, err);
	while (query_next(query)) {
		const int64_t process = query_int(query, 0);
		if (!scope_has_process(scope, run, process))
			continue;
		const uint32_t bin = bin_of(run, (uint32_t)process, query_int(query, 1));
		const double size = (double)query_int(query, 2);
		if (process != course.process) {
			advance(&course, sizes, resident_bin_after(run, course.process), course.last);
			course = (struct course){ (uint32_t)process, .bin = bin };
			++*processes;
		}
		advance(&course, sizes, bin, size);
		course.last = size;
		course.high = fmax(course.high, size);
	}
	advance(&course, sizes, resident_bin_after(run, course.process), course.last);
	return query_end(query);
}

/* A point stands for the interval that ends at its time. */
int resident_read_heap(double *sizes, const struct run *run, const struct scope *scope, struct error *err)
{
	struct course course = { 0 };
	struct query *query =
		database_select(run->db, "SELECT process_id, time_ns, heap FROM ipp_heap_points", NULL, err);
	while (query_next(query)) {
		const int64_t process = query_int(query, 0);
		if (!scope_has_process(scope, run, process))
			continue;
		if (process != course.process) {
			sizes[course.bin] += course.high;
			course = (struct course){ (uint32_t)process,
						  .bin = bin_of(run, (uint32_t)process, 0) };
		}
		course.last = (double)query_int(query, 2);
		course.high = fmax(course.high, course.last);
		advance(&course, sizes, bin_of(run, course.process, query_int(query, 1)), course.last);
		course.high = fmax(course.high, course.last);
	}
	sizes[course.bin] += course.high;
	return query_end(query);
}
