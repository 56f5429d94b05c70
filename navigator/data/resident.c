#include "navigator/data/resident.h"

#include "analyse/model/level_sum.h"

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

static int64_t offset_of(const struct run *run, int64_t process)
{
	return process <= run->start_offsets.count ? run->start_offsets.items[process - 1] : 0;
}

uint32_t resident_bin_after(const struct run *run, uint32_t process)
{
	return process ? level_bin(&run->axis, &run->processes.items[process - 1], offset_of(run, process),
				   TIME_MAX_NS) +
				 1
		       : run->axis.bins;
}

static int read_levels(struct level_sum *sum, const char *sql, typeof(level_sum_add_heap) *add,
		       const struct run *run, const struct scope *scope, struct error *err)
{
	struct query *query = database_select(run->db, sql, NULL, err);
	while (query_next(query)) {
		const int64_t process = query_int(query, 0);
		if (scope_has_process(scope, run, process))
			add(sum, &run->processes.items[process - 1], offset_of(run, process),
			    query_int(query, 1), query_int(query, 2));
	}
	level_sum_finish(sum);
	return query_end(query);
}

int resident_read_sizes(double *sizes, uint32_t *processes, const struct run *run, const struct scope *scope,
			struct error *err)
{
	struct level_sum sum = { &run->axis, .levels = sizes };
	const int rc = read_levels(&sum, "SELECT process_id, time_ns, size FROM ipp_resident_points",
				   level_sum_add_reading, run, scope, err);
	*processes = sum.processes;
	return rc;
}

int resident_read_heap(double *sizes, const struct run *run, const struct scope *scope, struct error *err)
{
	return read_levels(&(struct level_sum){ &run->axis, .levels = sizes },
			   "SELECT process_id, time_ns, heap FROM ipp_heap_points", level_sum_add_heap, run,
			   scope, err);
}
