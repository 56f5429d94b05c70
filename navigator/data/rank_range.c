#include "navigator/data/rank_range.h"

#include "analyse/transform/mpi.h"
#include "navigator/data/mpi_marks.h"

void rank_range_points(struct rank_points *points, const struct run *run, enum side side,
		       const struct slice *slice, const struct graph_row *row)
{
	bool *in_mpi = mpi_marks_nodes(slice), *under = row ? slice_nodes_under(slice, row) : NULL;
	for (uint32_t i = 0; i < run->ranks.count; i++)
		array_push(points)->mpi_rank = run->ranks.items[i].number;
	for (uint32_t i = 0; i < slice->label_values[side].count; i++) {
		const struct label_value *item = &slice->label_values[side].items[i];
		const uint32_t rank = run->labels.items[item->label].rank;
		if (rank >= points->count || (under && !under[item->node]))
			continue;
		const double amount = (double)item->value * (double)slice->view.counter.period;
		points->items[rank].total += amount;
		points->items[rank].in_mpi += in_mpi[item->node] ? amount : 0;
		if (row && view_node_function(&slice->view, item->node) == row->function)
			points->items[rank].self += amount;
	}
	free(in_mpi);
	free(under);
}

struct rank_sum {
	const struct slice *slice;
	enum measure measure;
	enum cost_part *parts; /* by node */
	uint32_t *takers;      /* by node: the function that its cost counts for, or 0; see find_takers() */
	int64_t *values;       /* by function, of one rank */

	/* The cumulative measure needs these, for the stacks of one rank. */
	int64_t *totals;        /* by node */
	bool *is_listed;        /* by node */
	ARRAY(uint32_t) listed; /* a node comes after its parent */
};

/* In MPI, a cost counts for the outermost call. Otherwise it counts for the node's own function, but a
 * cumulative cost only at the function's outermost node, so that a recursion does not repeat it. */
static uint32_t *find_takers(const struct view *view, const enum cost_part *parts, enum measure measure)
{
	uint32_t *takers = allocate(view->tree.nodes.count, sizeof *takers),
		 *open = allocate(view->functions.count, sizeof *open);
	for (struct tree_walk walk = { 0 }; tree_step(&view->tree, &walk) && walk.node;) {
		const struct node *node = &view->tree.nodes.items[walk.node];
		if (walk.leaving)
			open[node->key]--;
		else if (measure == MEASURE_MPI && takers[node->parent])
			takers[walk.node] = takers[node->parent];
		else if (measure == MEASURE_MPI
				 ? parts[walk.node] == COST_IN_MPI &&
					   mpi_names_call(view->functions.items[node->key].symbol)
				 : measure == MEASURE_SELF || !open[node->key])
			takers[walk.node] = node->key;
		open[node->key] += !walk.leaving;
	}
	free(open);
	return takers;
}

static void add_stack(struct rank_sum *sum, const struct label_value *item)
{
	const struct node *nodes = sum->slice->view.tree.nodes.items;
	if (sum->parts[item->node] != (sum->measure == MEASURE_MPI ? COST_IN_MPI : COST_OUTSIDE_MPI))
		return;
	if (sum->measure != MEASURE_CUMULATIVE) {
		sum->values[sum->takers[item->node]] += item->value;
		return;
	}
	uint32_t missing = 0;
	for (uint32_t node = item->node; node && !sum->is_listed[node]; node = nodes[node].parent, missing++)
		sum->is_listed[node] = true;
	array_extend(&sum->listed, (size_t)sum->listed.count + missing);
	for (uint32_t node = item->node, i = 1; i <= missing; node = nodes[node].parent, i++)
		sum->listed.items[sum->listed.count - i] = node;
	sum->totals[item->node] += item->value;
}

/* Ends one rank's sums, and leaves the list empty. */
static void sum_listed(struct rank_sum *sum)
{
	while (sum->listed.count) {
		const uint32_t node = sum->listed.items[--sum->listed.count];
		sum->values[sum->takers[node]] += sum->totals[node];
		sum->totals[sum->slice->view.tree.nodes.items[node].parent] += sum->totals[node];
		sum->totals[node] = 0;
		sum->is_listed[node] = false;
	}
	sum->values[0] = 0; /* it has what counts for no function */
}

struct spread *rank_range_spreads(const struct run *run, enum side side, const struct slice *slice,
				  enum measure measure)
{
	const uint32_t functions = slice->view.functions.count, count = slice->label_values[side].count;
	const struct label_value *items = slice->label_values[side].items;
	struct spread *spreads = allocate(functions, sizeof *spreads);
	struct rank_sum sum = { slice,
				measure,
				mpi_marks_parts(slice),
				.values = allocate(functions, sizeof(int64_t)),
				.totals = allocate(slice->view.tree.nodes.count, sizeof(int64_t)),
				.is_listed = allocate(slice->view.tree.nodes.count, sizeof(bool)) };
	sum.takers = find_takers(&slice->view, sum.parts, measure);
	/* Each rank's items form a list, whose links are indices plus 1. */
	uint32_t *firsts = allocate(run->ranks.count, sizeof *firsts),
		 *nexts = allocate(count, sizeof *nexts);
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t rank = run->labels.items[items[i].label].rank;
		if (rank != NO_INDEX) {
			nexts[i] = firsts[rank];
			firsts[rank] = i + 1;
		}
	}
	for (uint32_t rank = 0; rank < run->ranks.count; rank++) {
		for (uint32_t link = firsts[rank]; link; link = nexts[link - 1])
			add_stack(&sum, &items[link - 1]);
		sum_listed(&sum);
		for (uint32_t i = 0; i < functions; i++) {
			spread_add(&spreads[i], rank, sum.values[i]);
			sum.values[i] = 0;
		}
	}
	free(firsts);
	free(nexts);
	free(sum.parts);
	free(sum.values);
	free(sum.takers);
	free(sum.totals);
	free(sum.is_listed);
	array_free(&sum.listed);
	return spreads;
}
