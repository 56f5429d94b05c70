#include "analyse/model/graph.h"

#include <math.h>
#include <string.h>

#include "analyse/base/progress.h"
#include "analyse/model/traffic.h"

/* One node of the current stack, which leads from the root to the node that the walk is at. */
struct level {
	uint32_t edge;
	struct cost total[SIDES];
};

struct summing {
	struct graph *graph;
	const struct view *view;
	bool counts_entries;
	ARRAY(struct level) levels;
	uint32_t *open_rows;        /* by function: how many of the levels have it */
	uint32_t *last_edges;       /* by function: the edge by which it was last entered, plus one */
	ARRAY(uint32_t) open_edges; /* by edge: how many of the levels have it */
};

/* Whether the counter's calls are entries into a function. An allocation also counts for every caller in its
 * stack, but an entry does not. */
static bool counts_entries(const struct counter *counter)
{
	return !strcmp(counter->name, COUNTER_CALL_TIME) || !strcmp(counter->name, COUNTER_REGION_TIME) ||
	       !strcmp(counter->name, COUNTER_SCRIPT_TIME);
}

/* Counts a node's entries for its function, its edge and the whole profile, but not for the callers above it.
 */
static void take_entries(struct graph *graph, uint32_t function, struct level *level)
{
	for (enum side side = 0; side < SIDES; side++) {
		int64_t entries = level->total[side].calls;

		level->total[side].calls = 0;
		graph->rows[0].total[side].calls += entries;
		if (function)
			graph->rows[function].total[side].calls += entries;
		if (level->edge != NO_INDEX)
			graph->edges.items[level->edge].sides[side].calls += entries;
	}
}

/* A function is mostly entered from the same caller as the time before, which saves the look-up. */
static uint32_t find_edge(struct summing *sum, uint32_t caller, uint32_t callee)
{
	uint32_t *last = &sum->last_edges[callee];

	if (!*last || sum->graph->edges.items[*last - 1].caller != caller) {
		struct graph_edge edge = { .caller = caller, .callee = callee };

		*last = table_intern(&sum->graph->edges, &edge, offsetof(struct graph_edge, paths)) + 1;
	}
	return *last - 1;
}

static void enter(struct summing *sum, struct tree_walk walk)
{
	const struct node *nodes = sum->view->tree.nodes.items, *node = &nodes[walk.node];
	struct graph_row *row = &sum->graph->rows[node->key];

	array_extend(&sum->levels, (size_t)walk.depth + 1);
	struct level *level = &sum->levels.items[walk.depth];
	for (enum side side = 0; side < SIDES; side++)
		level->total[side] = view_self(sum->view, side, walk.node);
	view_add_costs(sum->view, row->self, level->total);
	if (!row->paths++ || walk.depth < row->depth)
		row->depth = walk.depth;
	sum->open_rows[node->key]++;
	level->edge = NO_INDEX;
	if (nodes[node->parent].key != node->key) {
		level->edge = find_edge(sum, nodes[node->parent].key, node->key);
		sum->graph->edges.items[level->edge].paths++;
		array_extend(&sum->open_edges, (size_t)level->edge + 1);
		sum->open_edges.items[level->edge]++;
	}
	if (sum->counts_entries)
		take_entries(sum->graph, node->key, level);
}

static void leave(struct summing *sum, struct tree_walk walk)
{
	uint32_t function = sum->view->tree.nodes.items[walk.node].key;
	struct level *level = &sum->levels.items[walk.depth];

	if (!cost_size(level->total) && !level->total[SIDE_RUN].calls && !level->total[SIDE_BASELINE].calls) {
		sum->graph->rows[function].empty_paths++;
		if (level->edge != NO_INDEX)
			sum->graph->edges.items[level->edge].empty_paths++;
	}
	if (--sum->open_rows[function] == 0)
		view_add_costs(sum->view, sum->graph->rows[function].total, level->total);
	if (level->edge != NO_INDEX && --sum->open_edges.items[level->edge] == 0)
		view_add_costs(sum->view, sum->graph->edges.items[level->edge].sides, level->total);
	if (walk.depth)
		view_add_costs(sum->view, level[-1].total, level->total);
}

static void sum_tree(struct graph *graph, const struct view *view)
{
	struct summing sum = { .graph = graph,
			       .view = view,
			       .counts_entries = counts_entries(&view->counter),
			       .open_rows = allocate(view->functions.count, sizeof(uint32_t)),
			       .last_edges = allocate(view->functions.count, sizeof(uint32_t)) };
	struct tree_walk walk = { 0 };
	uint64_t steps = 0;

	do {
		progress_count(steps++, 2 * (uint64_t)view->tree.nodes.count);
		(walk.leaving ? leave : enter)(&sum, walk);
	} while (tree_step(&view->tree, &walk));
	array_free(&sum.levels);
	array_free(&sum.open_edges);
	free(sum.open_rows);
	free(sum.last_edges);
}

static int compare_ranks(const void *left, const void *right, void *context)
{
	const struct graph_row *rows = context, *a = &rows[*(const uint32_t *)left],
			       *b = &rows[*(const uint32_t *)right];

	return COMPARE(cost_change_size(b->total), cost_change_size(a->total)) ?: COMPARE(a->depth, b->depth)
		?: string_compare(a->function->symbol, b->function->symbol)
		?: string_compare(a->function->file, b->function->file);
}

int graph_compare_ranks(const void *left, const void *right, void *rows)
{
	const struct graph_row *row = rows;

	return COMPARE(row[*(const uint32_t *)left].rank, row[*(const uint32_t *)right].rank);
}

int graph_compare_selves(const void *left, const void *right, void *rows)
{
	const struct graph_row *row = rows, *a = &row[*(const uint32_t *)left],
			       *b = &row[*(const uint32_t *)right];

	return COMPARE(cost_change_size(b->self), cost_change_size(a->self)) ?: COMPARE(a->rank, b->rank);
}

uint32_t *graph_sorted_functions(const struct graph *graph,
				 int (*compare)(const void *, const void *, void *), const void *context)
{
	uint32_t *order = allocate(graph->shown.count, sizeof(*order));

	for (uint32_t i = 0; i < graph->shown.count; i++)
		order[i] = graph->shown.items[i];
	sort(order, graph->shown.count, sizeof(*order), compare, context);
	return order;
}

struct edge_sorting {
	const struct graph *graph;
	graph_edge_order *order;
	enum direction direction;
};

/* Keeps the edges of each row together. */
static int compare_edges(const void *left, const void *right, void *context)
{
	const struct edge_sorting *sorting = context;
	const struct graph_edge *a = &sorting->graph->edges.items[*(const uint32_t *)left];
	const struct graph_edge *b = &sorting->graph->edges.items[*(const uint32_t *)right];

	return (sorting->direction == TO_CALLEES ? COMPARE(a->caller, b->caller)
						 : COMPARE(a->callee, b->callee))
		       ?: sorting->order(sorting->graph, a, b, sorting->direction);
}

void graph_link_edges(struct graph *graph, graph_edge_order *order)
{
	for (enum direction direction = 0; direction < DIRECTIONS; direction++) {
		uint32_t *list = graph->edge_lists[direction].items,
			 count = graph->edge_lists[direction].count;

		sort(list, count, sizeof(*list), compare_edges,
		     &(struct edge_sorting){ graph, order, direction });
		while (count--) {
			const struct graph_edge *edge = &graph->edges.items[list[count]];
			struct graph_row *row =
				&graph->rows[direction == TO_CALLEES ? edge->caller : edge->callee];

			row->edges[direction] = &list[count];
			row->edge_counts[direction]++;
		}
	}
}

/* igprof prints the largest caller and the largest callee next to the function's own line. */
static int igprof_edge_order(const struct graph *graph, const struct graph_edge *a,
			     const struct graph_edge *b, enum direction direction)
{
	const struct graph_row *x = graph_edge_end(graph, a, direction),
			       *y = graph_edge_end(graph, b, direction);
	int sign = direction == TO_CALLERS ? 1 : -1;

	return sign * COMPARE(cost_change(a->sides).value, cost_change(b->sides).value)
		?: sign * COMPARE(cost_change(x->total).value, cost_change(y->total).value)
		?: string_compare(x->function->name, y->function->name) ?: COMPARE(x->rank, y->rank);
}

static int64_t kids_of(const struct graph *graph, const struct graph_row *row, enum combine combine)
{
	if (combine == COMBINE_SUM)
		return cost_change(row->total).value - cost_change(row->self).value;
	return row->edge_counts[TO_CALLEES]
		       ? cost_change(graph_edge_at(graph, row, TO_CALLEES, 0)->sides).value
		       : 0;
}

void graph_sum(struct graph *graph, const struct view *view)
{
	*graph = (struct graph){ .rows = allocate(view->functions.count, sizeof(*graph->rows)) };
	graph->lists_events = !view->has_baseline && traffic_of_counter(view->counter.name) != TRAFFICS;
	sum_tree(graph, view);
	graph_rank(graph, view);
}

void graph_rank(struct graph *graph, const struct view *view)
{
	graph->total = graph->rows[0].total[SIDE_RUN];
	for (uint32_t i = 0; i < view->functions.count; i++) {
		graph->rows[i].function = &view->functions.items[i];
		if (graph->rows[i].paths)
			*array_push(&graph->shown) = i;
	}
	array_sort(&graph->shown, compare_ranks, graph->rows);
	for (uint32_t i = 0; i < graph->shown.count; i++)
		graph->rows[graph->shown.items[i]].rank = i + 1;
}

static bool is_listed(const struct graph *graph, const struct graph_edge *edge)
{
	return cost_change(edge->sides).value ||
	       ((graph->has_counted_calls || graph->lists_events) && cost_change(edge->sides).calls);
}

void graph_list(struct graph *graph, const struct view *view, bool is_relative)
{
	uint32_t kept = 0;

	graph->is_relative = is_relative;
	for (uint32_t i = 0; i < graph->edges.count; i++)
		if (is_listed(graph, &graph->edges.items[i]))
			*array_push(&graph->edge_lists[TO_CALLEES]) =
				*array_push(&graph->edge_lists[TO_CALLERS]) = i;
	graph_link_edges(graph, igprof_edge_order);
	for (uint32_t i = 0; i < graph->shown.count; i++) {
		struct graph_row *row = &graph->rows[graph->shown.items[i]];

		row->kids = kids_of(graph, row, view->counter.combine);
		if (cost_change(row->total).value || row->edge_counts[TO_CALLERS] ||
		    row->edge_counts[TO_CALLEES])
			graph->shown.items[kept++] = graph->shown.items[i];
	}
	graph->shown.count = kept;
}

void graph_build(struct graph *graph, const struct view *view, bool is_relative)
{
	graph_sum(graph, view);
	graph_list(graph, view, is_relative);
}

void graph_free(struct graph *graph)
{
	free(graph->rows);
	table_free(&graph->edges);
	array_free(&graph->shown);
	array_free(&graph->edge_lists[TO_CALLEES]);
	array_free(&graph->edge_lists[TO_CALLERS]);
}

/* The result is a float so that it rounds as igprof's does. */
float graph_percent(const struct graph *graph, const struct cost sides[SIDES])
{
	int64_t whole = graph->is_relative ? sides[SIDE_BASELINE].value : graph->total.value;

	if (!whole)
		return graph->is_relative ? NAN : 0;
	return (float)((double)cost_change(sides).value / (double)whole * 100);
}

double graph_table_percent(const struct graph *graph, const struct cost sides[SIDES])
{
	double percent = graph_percent(graph, sides);

	return isnan(percent) ? -101 : nearbyint(percent * 100) / 100;
}
