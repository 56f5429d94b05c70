/* prune.h - chooses the few functions and calls of a graph that a picture can show. */
#ifndef ANALYSE_TRANSFORM_PRUNE_H
#define ANALYSE_TRANSFORM_PRUNE_H

#include "analyse/model/graph.h"

struct arrow {
	uint32_t caller, callee; /* functions */
	struct cost sides[SIDES];
	bool is_direct; /* none of its cost went through a function that was left out */
};

struct pruned {
	ARRAY(uint32_t) boxes;      /* functions, by rank */
	ARRAY(struct arrow) arrows; /* the largest first */
	uint32_t function_count;    /* how many functions have any cost */
	uint32_t arrows_left_out;
};

/* Keeps at most `most` functions: those in which cost is spent, splits among callees or arrives from several
 * callers. The graph must be that of the view. */
void prune(struct pruned *pruned, const struct view *view, const struct graph *graph, uint32_t most);
void pruned_free(struct pruned *pruned);

#endif
