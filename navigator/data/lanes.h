/* lanes.h - the MPI ranks, processes or threads to which timed amounts belong, in their natural order. */
#ifndef NAVIGATOR_DATA_LANES_H
#define NAVIGATOR_DATA_LANES_H

#include "navigator/data/timed_costs.h"

/* A lane is minor if it has less than this percentage of the largest one's cost. */
enum { LANE_MINOR_PERCENT = 5 };

struct lane {
	const char *values[FACETS]; /* the key: the filters that choose it, from the run's pool */
	const char *name;           /* short, as in "rank 3" */
	const char *title;
};

struct lanes {
	TABLE(struct lane) all;
	uint32_t *by_label, *by_rank; /* the lane of each, or NO_INDEX */
	uint32_t minor;               /* how many have been joined into the last */
	bool lacks_helpers;           /* threads that the MPI library started are left out */
	bool lacks_summed;            /* ranks that are kept only as a sum are left out */
	bool has_stretches;           /* such ranks have lanes */
};

/* The facet is FACET_RANK, FACET_PROCESS or FACET_THREAD. `whole` is as for timed_costs_read(). */
void lanes_find(struct lanes *lanes, enum facet facet, const struct timed_costs *amounts,
		const struct run *run, const struct slice *whole, struct strings *strings);
/* Joins the lanes that have only a small part of the largest one's cost, such as those of a wrapper script's
 * commands, into a last one without filters. It does nothing unless there are several. */
void lanes_join_minor(struct lanes *lanes, const struct timed_costs *amounts, const struct run *run,
		      struct strings *strings);
void lanes_free(struct lanes *lanes);

/* Returns the amount's lane, or NO_INDEX. */
static inline uint32_t lanes_of(const struct lanes *lanes, const struct timed_cost *amount)
{
	return amount->label == NO_INDEX ? lanes->by_rank[amount->rank] : lanes->by_label[amount->label];
}

#endif
