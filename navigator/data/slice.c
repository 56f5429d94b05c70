#include "navigator/data/slice.h"

#include "analyse/model/graph.h"
#include "navigator/data/igprof_tables.h"

/* One side of a slice in the making. */
struct summing {
	struct slice *slice;
	enum side side;
	const struct stack_node *nodes;
	const struct stack_frame *frames;
	uint32_t node_count, label_count;
	bool folds_allocators;
	int64_t scale;        /* to the slice's period */
	int64_t value, calls; /* so far */
	bool *is_wanted;      /* by label */
	uint32_t *mapped;     /* by recorded node: the view's, plus 1 */
	int64_t *values;      /* by recorded node */
	ARRAY(uint32_t) unmapped;
};

static const struct stack_frame *frame_of(const struct summing *sum, uint32_t node)
{
	return &sum->frames[sum->nodes[node].frame];
}

static enum role role_of(const struct summing *sum, uint32_t node)
{
	return sum->slice->stacks->functions.items[frame_of(sum, node)->function].role;
}

static bool is_folded(const struct summing *sum, uint32_t node)
{
	return node && (role_of(sum, node) == ROLE_PROFILER ||
			(role_of(sum, node) == ROLE_ALLOCATOR && sum->folds_allocators));
}

static uint32_t map_node(struct summing *sum, uint32_t node)
{
	for (; !sum->mapped[node]; node = sum->nodes[node].parent)
		*array_push(&sum->unmapped) = node;
	uint32_t at = sum->mapped[node] - 1;
	while (sum->unmapped.count) {
		node = sum->unmapped.items[--sum->unmapped.count];
		if (!is_folded(sum, node) && !sum->nodes[node].continues_parent)
			at = tree_child(&sum->slice->view.tree, at, frame_of(sum, node)->function);
		sum->mapped[node] = at + 1;
	}
	return at;
}

static bool take_value(sqlite3_stmt *row, void *context)
{
	struct summing *sum = context;
	uint32_t node = (uint32_t)sqlite3_column_int(row, 0);
	const uint32_t label = (uint32_t)sqlite3_column_int(row, 1) - 1;
	struct cost cost = { sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3) };
	if (node >= sum->node_count || label >= sum->label_count || cost.value < 0 || cost.calls < 0 ||
	    __builtin_mul_overflow(cost.value, sum->scale, &cost.value) ||
	    cost.value > PROFILE_MAX_TOTAL - sum->value || cost.calls > PROFILE_MAX_TOTAL - sum->calls)
		return false;
	/* An allocator's cost is its caller's; igprof's own buffers are nobody's. */
	if (!sum->is_wanted[label] || role_of(sum, node) == ROLE_PROFILER || (!cost.value && !cost.calls))
		return true;
	while (is_folded(sum, node))
		node = sum->nodes[node].parent;

	struct view *view = &sum->slice->view;
	const uint32_t mapped = map_node(sum, node);
	sum->value += cost.value;
	sum->calls += cost.calls;
	sum->values[node] = combined(view->counter.combine, sum->values[node], cost.value);
	view_add(view, sum->side, mapped, cost);
	*array_push(&sum->slice->shares[sum->side]) = (struct share){ mapped, label, cost.value };
	return true;
}

/* A line counts each stack once, however often it recurs there. */
static void sum_lines(const struct summing *sum)
{
	const enum combine combine = sum->slice->view.counter.combine;
	struct line_cost *lines = sum->slice->lines;
	for (uint32_t node = 1; node < sum->node_count; node++)
		if (sum->values[node] && frame_of(sum, node)->line != NO_INDEX)
			weight_add(&lines[frame_of(sum, node)->line].self,
				   weight_of_side(sum->side, sum->values[node]), combine);
	for (uint32_t node = sum->node_count; --node;) {
		int64_t *above = &sum->values[sum->nodes[node].parent];
		*above = combined(combine, *above, sum->values[node]);
	}

	uint32_t *open = allocate(sum->slice->stacks->lines.count, sizeof *open), last = 0;
	for (uint32_t node = 1; node < sum->node_count; node++) {
		if (!sum->values[node])
			continue;
		for (; last > sum->nodes[node].parent; last = sum->nodes[last].parent)
			if (frame_of(sum, last)->line != NO_INDEX)
				open[frame_of(sum, last)->line]--;
		const uint32_t line = frame_of(sum, last = node)->line;
		if (line != NO_INDEX && !open[line]++)
			weight_add(&lines[line].total, weight_of_side(sum->side, sum->values[node]), combine);
	}
	free(open);
}

static int sum_side(struct slice *slice, enum side side, const struct run *run, const struct scope *scope,
		    struct error *err)
{
	const struct counter *shown = &slice->view.counter;
	const struct run_counter *own = &run->counters.items[run_find_counter(run, shown->name)];
	struct summing sum = {
		.slice = slice,
		.side = side,
		.nodes = slice->stacks->nodes[side].items,
		.frames = slice->stacks->frames[side].items,
		.node_count = slice->stacks->nodes[side].count,
		.label_count = run->labels.count,
		.folds_allocators = string_starts(shown->name, "MEM_"),
		.scale = own->counter.period / shown->period,
	};
	sum.is_wanted = allocate(sum.label_count, sizeof *sum.is_wanted);
	sum.mapped = allocate(sum.node_count, sizeof *sum.mapped);
	sum.values = allocate(sum.node_count, sizeof *sum.values);
	sum.mapped[0] = 1;
	for (uint32_t i = 0; i < sum.label_count; i++)
		sum.is_wanted[i] = label_matches(&run->labels.items[i], scope->values);

	const int rc = database_query(
		run->db, "SELECT node_id, labels_id, value, count FROM ipp_values WHERE counter_id = :id",
		&(struct bindings){ .id = own->id }, take_value, &sum, err);
	if (rc == 0 && slice->stacks->lines.count)
		sum_lines(&sum);
	slice->ranking.sample_weights[side] =
		counter_sample_weight(&own->counter, shown->period, sum.value, sum.calls);
	array_free(&sum.unmapped);
	free(sum.values);
	free(sum.mapped);
	free(sum.is_wanted);
	return rc;
}

static struct measure measure_of(const struct cost sides[SIDES], uint32_t paths)
{
	return (struct measure){ sides[SIDE_RUN].value, sides[SIDE_BASELINE].value, sides[SIDE_RUN].calls,
				 paths };
}

static void number_rows(struct slice *slice)
{
	for (uint32_t i = 0; i < slice->ranking.rows.count; i++)
		slice->rows[slice->ranking.rows.items[i].function] = i;
}

static void rank_functions(struct slice *slice, struct strings *strings)
{
	struct ranking *ranking = &slice->ranking;
	struct graph graph;
	graph_build(&graph, &slice->view, false);
	ranking->total = measure_of(graph.rows[0].total, 0);
	for (uint32_t i = 0; i < slice->view.functions.count; i++) {
		const struct graph_row *row = &graph.rows[i];
		if (row->paths)
			*array_push(&ranking->rows) = (struct row){
				.name = row->function->name,
				.file = row->function->file,
				.rank = row->rank,
				.function = i,
				.self = measure_of(row->self, row->paths),
				.total = measure_of(row->total, row->paths),
				.percent = ranking_percent(ranking, row->total[SIDE_RUN].value),
			};
	}
	number_rows(slice);
	for (uint32_t i = 0; i < graph.edges.count; i++) {
		const struct graph_edge *edge = &graph.edges.items[i];
		const uint32_t caller = slice->rows[edge->caller], callee = slice->rows[edge->callee];
		const struct measure cost = measure_of(edge->sides, edge->paths);
		const double percent = ranking_percent(ranking, cost.value);
		if (!cost.value && !cost.before)
			continue;
		*array_push(&ranking->edges[TO_CALLEES]) = (struct edge){ caller, callee, cost, percent };
		*array_push(&ranking->edges[TO_CALLERS]) = (struct edge){ callee, caller, cost, percent };
	}
	graph_free(&graph);
	ranking_finish(ranking, true, strings);
	number_rows(slice);
}

int slice_sum(struct slice *slice, const struct stacks *stacks, const struct run *const runs[SIDES],
	      const struct scope *scope, struct error *err)
{
	const struct run *baseline = runs[SIDE_BASELINE];
	struct counter counter = runs[SIDE_RUN]->counters.items[scope->counter].counter;
	if (baseline)
		counter.period = common_period(
			counter.period,
			baseline->counters.items[run_find_counter(baseline, counter.name)].counter.period);

	struct view *view = &slice->view;
	slice->stacks = stacks;
	slice->ranking.counter = view->counter = counter;
	slice->ranking.compared = view->has_baseline = baseline;
	slice->lines = allocate(stacks->lines.count, sizeof *slice->lines);
	slice->rows = allocate(stacks->functions.count, sizeof *slice->rows);
	view->functions.items = stacks->functions.items;
	view->functions.count = stacks->functions.count;
	tree_init(&view->tree);
	for (enum side side = 0; side < SIDES; side++)
		if (runs[side] && sum_side(slice, side, runs[side], scope, err))
			return -1;

	slice->totals = allocate(view->tree.nodes.count, sizeof *slice->totals);
	for (uint32_t node = view->tree.nodes.count; node--;) {
		weight_add(&slice->totals[node], slice_self(slice, node), counter.combine);
		if (node)
			weight_add(&slice->totals[view->tree.nodes.items[node].parent], slice->totals[node],
				   counter.combine);
	}
	rank_functions(slice, runs[SIDE_RUN]->strings);
	return 0;
}

void slice_free(struct slice *slice)
{
	ranking_free(&slice->ranking);
	slice->view.functions.items = NULL;
	view_free(&slice->view);
	free(slice->totals);
	free(slice->rows);
	free(slice->lines);
	for (enum side side = 0; side < SIDES; side++)
		array_free(&slice->shares[side]);
}

struct weight slice_self(const struct slice *slice, uint32_t node)
{
	const int64_t value = view_self(&slice->view, SIDE_RUN, node).value;
	const int64_t before = view_self(&slice->view, SIDE_BASELINE, node).value;
	return (struct weight){ value, before, combined(COMBINE_MAX, value, before) };
}

bool *slice_nodes_under(const struct slice *slice, const struct row *row)
{
	const struct node *nodes = slice->view.tree.nodes.items;
	bool *under = allocate(slice->view.tree.nodes.count, sizeof *under);
	for (uint32_t node = 0; node < slice->view.tree.nodes.count; node++)
		under[node] = nodes[node].key == row->function || under[nodes[node].parent];
	return under;
}

unsigned scope_filters(const struct scope *scope)
{
	unsigned count = 0;
	for (enum facet facet = 0; facet < FACETS; facet++)
		count += scope->values[facet] != NULL;
	return count;
}
