/* graph.h - a view summed per function and per pair of caller and callee: igprof's rows and edges.
 * With a baseline, costs are changes from it. A cumulative cost counts each stack once, however often the
 * function or the call recurs in it, and a function's direct calls to itself make no edge. */
#ifndef ANALYSE_MODEL_GRAPH_H
#define ANALYSE_MODEL_GRAPH_H

#include "analyse/model/view.h"

struct graph_edge {
	uint32_t caller, callee; /* functions */
	uint32_t paths;
	struct cost sides[SIDES];
};

struct graph_row {
	const struct function *function;
	uint32_t rank; /* from 1; 0 if the function is in no stack */
	uint32_t depth, paths;
	struct cost self[SIDES], total[SIDES];
	int64_t kids;
	/* Edges whose value is not 0, as indices: callers by rising value, callees by falling. */
	const uint32_t *callers, *callees;
	uint32_t caller_count, callee_count;
};

struct graph {
	struct graph_row *rows; /* by function */
	TABLE(struct graph_edge) edges;
	ARRAY(uint32_t) shown; /* by rank, the functions that have a value or an edge */
	struct cost total;     /* of the run, without the baseline */
	bool is_relative;
	uint32_t *edge_lists;
};

/* The view must outlive the graph. With is_relative, percentages are of each item's own baseline. */
void graph_build(struct graph *graph, const struct view *view, bool is_relative);
void graph_free(struct graph *graph);

/* Compares two uint32_t functions by rank; the context is the graph's rows. */
int graph_compare_ranks(const void *left, const void *right, void *rows);

/* The percentage that a row's or an edge's value is; NaN for one that is new since the baseline. */
float graph_percent(const struct graph *graph, const struct cost sides[SIDES]);

/* The same for tables: two decimals, and igprof's -101 for what is new. */
double graph_table_percent(const struct graph *graph, const struct cost sides[SIDES]);

#endif
