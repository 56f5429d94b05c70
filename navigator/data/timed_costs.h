/* timed_costs.h - one counter's amounts with their bins, from ipp_times and ipp_rank_times. */
#ifndef NAVIGATOR_DATA_TIMED_COSTS_H
#define NAVIGATOR_DATA_TIMED_COSTS_H

#include "navigator/data/slice.h"

enum activity { ACTIVITY_USER, ACTIVITY_KERNEL, ACTIVITY_MPI, ACTIVITY_WAITING, ACTIVITIES };

struct timed_cost {
	double amount;         /* in the counter's unit */
	struct bin_range bins; /* over which it is spread evenly */
	uint32_t node;         /* of the slice's view, or 0 if the view lacks the stack */
	/* A stretch of a summed rank has no label, and its node is only its largest stack. Its amount is also
	 * among those of the sum, which have no rank. */
	uint32_t label, rank; /* indices of the run's, or NO_INDEX */
	enum activity activity;
};

struct timed_costs {
	struct timed_cost *items;
	uint32_t count, capacity;
};

/* Both add the amounts of the scope's counter and labels, whatever its range. `whole` is a slice of the call
 * tree without filters or a range, and gives the nodes. The second reads the stretches of summed ranks. */
int timed_costs_read(struct timed_costs *amounts, const struct run *run, const struct scope *scope,
		     const struct slice *whole, struct error *err);
int timed_costs_read_ranks(struct timed_costs *amounts, const struct run *run, const struct scope *scope,
			   const struct slice *whole, struct error *err);

#endif
