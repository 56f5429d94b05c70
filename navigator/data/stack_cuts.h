/* stack_cuts.h - chooses one function to stand for each stack of a view. Each function returns, for free(),
 * an index of the view's functions for each node. */
#ifndef NAVIGATOR_DATA_STACK_CUTS_H
#define NAVIGATOR_DATA_STACK_CUTS_H

#include "navigator/data/slice.h"

/* The function at this depth, or the innermost one of a shorter stack. Depth 1 is the first function that is
 * not the runtime's, such as main or a thread's own start. */
uint32_t *stack_cuts_at_depth(const struct view *view, uint32_t depth);

/* The innermost function that is not the runtime's. */
uint32_t *stack_cuts_at_owner(const struct view *view);

/* The innermost function or, inside an MPI library, the one by which the stack enters that. */
uint32_t *stack_cuts_at_mpi(const struct slice *slice);

struct depths {
	uint32_t parting; /* the least at which no function has nearly all of the weight */
	uint32_t deepest;
};

/* The weights are by node, and not negative. */
struct depths stack_cuts_find_depths(const struct view *view, const double *weights);

#endif
