/* file_costs.h - what each file of a run has cost, in all the counters of ipp --io. */
#ifndef NAVIGATOR_DATA_FILE_COSTS_H
#define NAVIGATOR_DATA_FILE_COSTS_H

#include "analyse/model/traffic.h"
#include "navigator/data/slice.h"

struct file_cost {
	const char *path; /* the key: a value of FACET_PATH */
	struct cost costs[TRAFFICS][SIDES];
	const struct graph_row *client; /* with most of the time, in the slice of IO_TIME; it may be NULL */
	int64_t client_time;
};

/* Starts as all zeroes. The caller frees `all` with table_free(). */
struct file_costs {
	TABLE(struct file_cost) all;
	struct file_cost total;
};

/* Adds one counter from its slice, which must have its tree. If the row of a function is given, only the
 * stacks through it count. runs[SIDE_BASELINE] is read only if the slice has that side. */
void file_costs_add(struct file_costs *files, enum traffic traffic, const struct slice *slice,
		    const struct run *const runs[SIDES], const struct graph_row *function);

/* Puts the files with most of that counter, or with its largest change, first. None may be added afterwards.
 */
void file_costs_sort(struct file_costs *files, enum traffic traffic);

#endif
