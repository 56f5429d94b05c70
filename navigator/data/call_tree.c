/* Reads one counter of the table ipp_values into a view of the recorded stacks, which must outlive the slice.
 * view_build() is not used here, because it needs a whole profile in memory. This file reads one counter at a
 * time, and makes nodes only for the stacks that have a value within the scope. */
#include "navigator/data/slice.h"

#include <string.h>

#include "analyse/model/noise.h"
#include "analyse/model/overhead.h"

struct side_reader {
	struct slice *slice;
	enum side side;
	const struct stack_node *nodes;
	const struct stack_frame *frames;
	uint32_t node_count, label_count;
	int64_t scale;     /* from the side's period to the view's */
	struct cost total; /* of the rows read so far */
	bool *is_wanted;   /* by label */
	uint32_t *mapped;  /* by recorded node: the view's node plus 1, or 0 if it has none yet */
	int64_t *values;   /* by recorded node */
	ARRAY(uint32_t) unmapped;
};

static const struct stack_frame *frame_of(const struct side_reader *reader, uint32_t node)
{
	return &reader->frames[reader->nodes[node].frame];
}

static const struct function *function_of(const struct side_reader *reader, uint32_t node)
{
	return &reader->slice->stacks->functions.items[frame_of(reader, node)->function];
}

static enum role role_of(const struct side_reader *reader, uint32_t node)
{
	return function_of(reader, node)->role;
}

static bool is_folded(const struct side_reader *reader, uint32_t node)
{
	return node && view_folds_role(&reader->slice->view, role_of(reader, node));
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

/* Returns false if the row shows that the database is damaged. */
static bool take_value(struct side_reader *reader, struct query *query)
{
	uint32_t node = (uint32_t)query_int(query, 0);
	const uint32_t label = (uint32_t)query_int(query, 1) - 1;
	struct cost cost = { query_int(query, 2), query_int(query, 3) };
	if (node >= reader->node_count || label >= reader->label_count || cost.value < 0 || cost.calls < 0 ||
	    __builtin_mul_overflow(cost.value, reader->scale, &cost.value) ||
	    cost.value > PROFILE_MAX_TOTAL - reader->total.value ||
	    cost.calls > PROFILE_MAX_TOTAL - reader->total.calls)
		return false;
	if (!reader->is_wanted[label] || (!cost.value && !cost.calls))
		return true;
	/* The time in ipp's hooks, and what igprof's library allocated for itself, are no cost of the
	 * program. */
	if (role_of(reader, node) == ROLE_PROFILER) {
		if (reader->side == SIDE_RUN && strcmp(function_of(reader, node)->name, MARKER_OVERHEAD) == 0)
			value_add(&reader->slice->overhead, cost.value, COMBINE_SUM);
		return true;
	}
	while (is_folded(reader, node))
		node = reader->nodes[node].parent;

	struct view *view = &reader->slice->view;
	const uint32_t mapped = map_node(reader, node);
	cost_add(&reader->total, cost, COMBINE_SUM);
	reader->values[node] = combined(view->counter.combine, reader->values[node], cost.value);
	view_add(view, reader->side, mapped, cost);
	*array_push(&reader->slice->label_values[reader->side]) =
		(struct label_value){ mapped, label, cost.value };
	return true;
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
	const struct counter *shown = &slice->view.counter;
	const struct run_counter *own = &run->counters.items[run_find_counter(run, shown->name)];
	struct side_reader reader = {
		.slice = slice,
		.side = side,
		.nodes = slice->stacks->nodes[side].items,
		.frames = slice->stacks->frames[side].items,
		.node_count = slice->stacks->nodes[side].count,
		.label_count = run->labels.count,
		.scale = own->counter.period / shown->period,
	};
	reader.is_wanted = allocate(reader.label_count, sizeof *reader.is_wanted);
	reader.mapped = allocate(reader.node_count, sizeof *reader.mapped);
	reader.values = allocate(reader.node_count, sizeof *reader.values);
	reader.mapped[0] = 1;
	for (uint32_t i = 0; i < reader.label_count; i++)
		reader.is_wanted[i] = label_matches(&run->labels.items[i], scope->values);

	struct query *query = database_select(
		run->db, "SELECT node_id, labels_id, value, count FROM ipp_values WHERE counter_id = :id",
		&(struct bindings){ .id = own->id }, err);
	bool is_sound = true;
	while (is_sound && query_next(query))
		is_sound = take_value(&reader, query);
	const int rc = is_sound ? query_end(query) : query_refuse(query);
	if (rc == 0 && slice->stacks->lines.count)
		sum_lines(&reader);
	slice->view.sample_weights[side] = noise_sample_weight(&own->counter, shown->period, reader.total);
	array_free(&reader.unmapped);
	free(reader.values);
	free(reader.mapped);
	free(reader.is_wanted);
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

int slice_read_call_tree(struct slice *slice, const struct stacks *stacks,
			 const struct run *const runs[SIDES], const struct scope *scope, struct error *err)
{
	struct view *view = &slice->view;
	struct graph *graph = &slice->graph;
	slice->stacks = stacks;
	slice->lines = allocate(stacks->lines.count, sizeof *slice->lines);
	tree_init(&view->tree);
	for (enum side side = 0; side < slice_sides(slice); side++)
		if (read_side(slice, side, runs[side], scope, err))
			return -1;
	add_used_functions(slice);
	graph_sum(graph, view);
	slice->widths = view_widths(view);
	for (enum side side = 0; side < slice_sides(slice); side++) {
		slice->totals[side] = view_side_totals(view, side);
		slice->total[side] = graph->rows[0].total[side];
	}
	for (uint32_t i = 0; i < graph->edges.count; i++)
		if (cost_size(graph->edges.items[i].sides))
			*array_push(&graph->edge_lists[TO_CALLEES]) =
				*array_push(&graph->edge_lists[TO_CALLERS]) = i;
	slice_finish(slice, runs[SIDE_RUN]->strings);
	return 0;
}
