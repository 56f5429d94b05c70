/* Reads one counter into a view of the recorded stacks, which must outlive the slice. view_build() is not
 * used here, because it needs a whole profile in memory. This file reads one counter at a time, and makes
 * nodes only for the stacks that have a value within the scope. */
#include "navigator/data/slice.h"

#include "navigator/data/range.h"
#include "navigator/data/value_rows.h"

struct side_reader {
	struct slice *slice;
	enum side side;
	const struct stack_node *nodes;
	const struct stack_frame *frames;
	uint32_t node_count;
	uint32_t *mapped; /* by recorded node: the view's node plus 1, or 0 if it has none yet */
	int64_t *values;  /* by recorded node; NULL if the stacks have no lines */
	ARRAY(uint32_t) unmapped;
};

static const struct stack_frame *frame_of(const struct side_reader *reader, uint32_t node)
{
	return &reader->frames[reader->nodes[node].frame];
}

static bool is_folded(const struct side_reader *reader, uint32_t node)
{
	const struct slice *slice = reader->slice;
	return node && view_folds_role(&slice->view,
				       slice->stacks->functions.items[frame_of(reader, node)->function].role);
}

/* Returns the view's node for a recorded node, and adds it and its ancestors if they are missing. */
static uint32_t map_node(struct side_reader *reader, uint32_t node)
{
	for (; !reader->mapped[node]; node = reader->nodes[node].parent)
		*array_push(&reader->unmapped) = node;
	uint32_t at = reader->mapped[node] - 1;
	while (reader->unmapped.count) {
		node = reader->unmapped.items[--reader->unmapped.count];
		if (!is_folded(reader, node) && !reader->nodes[node].continues_parent)
			at = tree_child(&reader->slice->view.tree, at, frame_of(reader, node)->function);
		reader->mapped[node] = at + 1;
	}
	return at;
}

static void take_value(void *context, uint32_t node, uint32_t label, struct cost cost)
{
	struct side_reader *reader = context;
	struct view *view = &reader->slice->view;
	const uint32_t mapped = map_node(reader, node);
	view_add(view, reader->side, mapped, cost);
	*array_push(&reader->slice->label_values[reader->side]) =
		(struct label_value){ mapped, label, cost.value, cost.calls };
	if (!reader->values)
		return;
	while (is_folded(reader, node))
		node = reader->nodes[node].parent;
	reader->values[node] = combined(view->counter.combine, reader->values[node], cost.value);
}

static uint32_t line_of(const struct side_reader *reader, uint32_t node, bool is_inlined)
{
	return is_inlined ? frame_of(reader, node)->inlined_place : frame_of(reader, node)->line;
}

static void sum_line_selves(const struct side_reader *reader, bool is_inlined)
{
	for (uint32_t node = 1; node < reader->node_count; node++)
		if (reader->values[node] && line_of(reader, node, is_inlined) != NO_INDEX)
			value_add(&reader->slice->lines[line_of(reader, node, is_inlined)].self[reader->side],
				  reader->values[node], reader->slice->view.counter.combine);
}

/* A line's total counts each stack once, however often the line recurs in it. The values must be cumulative.
 */
static void sum_line_totals(const struct side_reader *reader, bool is_inlined)
{
	/* The nodes are in pre-order. `open` counts how often each line is on the way from the root to
	 * `last`. */
	uint32_t *open = allocate(reader->slice->stacks->lines.count, sizeof *open), last = 0;
	for (uint32_t node = 1; node < reader->node_count; node++) {
		if (!reader->values[node])
			continue;
		for (; last > reader->nodes[node].parent; last = reader->nodes[last].parent)
			if (line_of(reader, last, is_inlined) != NO_INDEX)
				open[line_of(reader, last, is_inlined)]--;
		const uint32_t line = line_of(reader, last = node, is_inlined);
		if (line != NO_INDEX && !open[line]++)
			value_add(&reader->slice->lines[line].total[reader->side], reader->values[node],
				  reader->slice->view.counter.combine);
	}
	free(open);
}

static void sum_lines(const struct side_reader *reader)
{
	int64_t *values = reader->values;
	sum_line_selves(reader, false);
	sum_line_selves(reader, true);
	for (uint32_t node = reader->node_count; --node;) {
		int64_t *above = &values[reader->nodes[node].parent];
		*above = combined(reader->slice->view.counter.combine, *above, values[node]);
	}
	sum_line_totals(reader, false);
	sum_line_totals(reader, true);
}

static int read_side(struct slice *slice, enum side side, const struct run *run, const struct scope *scope,
		     struct error *err)
{
	struct side_reader reader = {
		.slice = slice,
		.side = side,
		.nodes = slice->stacks->nodes[side].items,
		.frames = slice->stacks->frames[side].items,
		.node_count = slice->stacks->nodes[side].count,
	};
	reader.mapped = allocate(reader.node_count, sizeof *reader.mapped);
	reader.mapped[0] = 1;
	if (slice->stacks->lines.count)
		reader.values = allocate(reader.node_count, sizeof *reader.values);
	const int rc = value_rows_read(slice, slice->stacks, side, run, scope, take_value, &reader, err);
	if (rc == 0 && reader.values)
		sum_lines(&reader);
	array_free(&reader.unmapped);
	free(reader.values);
	if (side == SIDE_RUN && !scope_filters(scope) && !scope_has_range(scope))
		slice->view_nodes = reader.mapped;
	else
		free(reader.mapped);
	return rc;
}

/* Until this is called, the tree's keys are functions of the stacks. The view gets only those that are in its
 * tree, so that a narrow slice of a large program stays small. No node may be added afterwards. */
static void add_used_functions(struct slice *slice)
{
	const struct stacks *stacks = slice->stacks;
	struct tree *tree = &slice->view.tree;
	uint32_t *numbers = allocate(stacks->functions.count, sizeof *numbers);
	for (uint32_t node = 0; node < tree->nodes.count; node++)
		numbers[tree->nodes.items[node].key] = NO_INDEX;
	for (uint32_t id = 0; id < stacks->functions.count; id++) {
		if (numbers[id] == NO_INDEX) {
			numbers[id] = slice->view.functions.count;
			slice_add_function(slice, &stacks->functions.items[id], id);
		}
	}
	for (uint32_t node = 0; node < tree->nodes.count; node++)
		tree->nodes.items[node].key = numbers[tree->nodes.items[node].key];
	free(numbers);
}

/* As view_widths(), but a stack that has shrunk is as wide as one that has grown by as much. */
static double *find_widths(const struct view *view)
{
	double *widths = allocate(view->tree.nodes.count, sizeof *widths);
	for (uint32_t node = view->tree.nodes.count; node--;) {
		widths[node] += (double)cost_magnitude(view_self_costs(view, node).sides);
		if (node)
			widths[view->tree.nodes.items[node].parent] += widths[node];
	}
	return widths;
}

/* Keeps no array by node that slice_node_self() and slice_node_width() can do without. */
static void sum_nodes(struct slice *slice)
{
	struct view *view = &slice->view;
	const bool is_sum = view->counter.combine == COMBINE_SUM;
	if (!is_sum || view->has_baseline || slice->is_growth)
		slice->widths = find_widths(view);
	for (enum side side = 0; side < slice_sides(slice); side++) {
		slice->totals[side] = view_side_totals(view, side);
		if (is_sum) {
			array_free(&view->self[side]);
			view->self[side] = (typeof(*view->self)){ 0 };
		}
	}
}

int slice_read_call_tree(struct slice *slice, const struct stacks *stacks,
			 const struct run *const runs[SIDES], const struct scope *scope, struct error *err)
{
	struct view *view = &slice->view;
	struct graph *graph = &slice->graph;
	slice->stacks = stacks;
	slice->is_growth = range_is_growth(runs[SIDE_RUN], scope);
	slice->lines = allocate(stacks->lines.count, sizeof *slice->lines);
	tree_init(&view->tree);
	for (enum side side = 0; side < slice_sides(slice); side++)
		if (read_side(slice, side, runs[side], scope, err))
			return -1;
	add_used_functions(slice);
	graph_sum(graph, view);
	for (uint32_t node = 0; slice->is_growth && node < view->tree.nodes.count; node++)
		slice_add_growth(slice, view_self(view, SIDE_RUN, node).value);
	for (enum side side = 0; side < slice_sides(slice); side++)
		slice->total[side] = graph->rows[0].total[side];
	sum_nodes(slice);
	for (uint32_t i = 0; i < graph->edges.count; i++)
		if (cost_magnitude(graph->edges.items[i].sides))
			*array_push(&graph->edge_lists[TO_CALLEES]) =
				*array_push(&graph->edge_lists[TO_CALLERS]) = i;
	slice_finish(slice);
	return 0;
}
