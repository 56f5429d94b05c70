/* graph.h - a view summed per function and per pair of caller and callee: igprof's rows and edges.
 * With a baseline, costs are changes from it. A cumulative cost counts each stack once, however often the
 * function or the call recurs in it, and a function's direct calls to itself make no edge. */
#ifndef ANALYSE_MODEL_GRAPH_H
#define ANALYSE_MODEL_GRAPH_H

#include "analyse/model/view.h"

enum direction { TO_CALLEES, TO_CALLERS, DIRECTIONS };

/* A path is one node of the view. All counters share their stacks, so some paths are empty: they have no cost
 * at or below them. igprof's reports and tables count those too. */
struct graph_edge {
	uint32_t caller, callee; /* functions */
	uint32_t paths, empty_paths;
	struct cost sides[SIDES];
};

struct graph_row {
	const struct function *function;
	uint32_t rank;         /* from 1; 0 if the function is in no stack */
	uint32_t depth, paths; /* the least depth of its nodes, and their number */
	uint32_t empty_paths;
	struct cost self[SIDES], total[SIDES];
	int64_t kids; /* igprof's name for the value of the callees; for maxima, that of the largest */
	/* Indices of edges. graph_build() lists those whose value is not 0: callers by rising value, and
	 * callees by falling value. */
	const uint32_t *edges[DIRECTIONS];
	uint32_t edge_counts[DIRECTIONS];
};

struct graph {
	struct graph_row *rows; /* by function */
	TABLE(struct graph_edge) edges;
	ARRAY(uint32_t) shown; /* the functions to list, by rank */
	struct cost total;     /* of the run, without the baseline */
	bool is_relative;
	bool lists_events;      /* even without a value, like reads at the end of a file and empty messages */
	bool has_counted_calls; /* the calls of rows and edges are how often they were made, and no events */
	ARRAY(uint32_t) edge_lists[DIRECTIONS]; /* the callees and callers of all rows */
};

/* Builds the graph as igprof reports it, showing the functions that have a value or an edge. The view must
 * outlive the graph. With is_relative, percentages are of each item's own baseline. */
void graph_build(struct graph *graph, const struct view *view, bool is_relative);
void graph_free(struct graph *graph);

/* These two steps of graph_build() serve a caller that wants other edges, or another order.
 * graph_sum() sums and ranks the rows and shows every function that is in a stack, but lists no edges.
 * graph_link_edges() hands the edges that the caller has put in edge_lists to their rows, sorted by `order`.
 */
typedef int graph_edge_order(const struct graph *graph, const struct graph_edge *a,
			     const struct graph_edge *b, enum direction direction);
void graph_sum(struct graph *graph, const struct view *view);
void graph_link_edges(struct graph *graph, graph_edge_order *order);

/* The last part of graph_sum(), for a caller that has summed the rows' totals, depths and paths itself. */
void graph_rank(struct graph *graph, const struct view *view);

/* Does the rest of graph_build() after graph_sum(). An edge with counted calls is listed even without a
 * value. */
void graph_list(struct graph *graph, const struct view *view, bool is_relative);

static inline const struct graph_edge *graph_edge_at(const struct graph *graph, const struct graph_row *row,
						     enum direction direction, uint32_t index)
{
	return &graph->edges.items[row->edges[direction][index]];
}

/* The row at which the edge arrives when it is followed in that direction. */
static inline const struct graph_row *graph_edge_end(const struct graph *graph, const struct graph_edge *edge,
						     enum direction direction)
{
	return &graph->rows[direction == TO_CALLEES ? edge->callee : edge->caller];
}

/* Compares two uint32_t functions by rank; the context is the graph's rows. */
int graph_compare_ranks(const void *left, const void *right, void *rows);

/* Likewise, but the larger change in self cost comes first, and the rank only breaks ties. */
int graph_compare_selves(const void *left, const void *right, void *rows);

/* Returns, for free(), the shown functions in the order of `compare`. */
uint32_t *graph_sorted_functions(const struct graph *graph,
				 int (*compare)(const void *, const void *, void *), const void *context);

/* The percentage that a row's or an edge's value is; NaN for one that is new since the baseline. */
float graph_percent(const struct graph *graph, const struct cost sides[SIDES]);

/* The percentage as a database stores it: with two decimals, and igprof's -101 for what is new. */
double graph_table_percent(const struct graph *graph, const struct cost sides[SIDES]);

#endif
