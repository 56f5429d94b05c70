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
	int64_t *values;       /* by function, of one rank */
	uint32_t *counted;     /* by function: the last stack that it was counted for, plus 1 */
};

static void add_stack(const struct rank_sum *sum, const struct label_value *item, uint32_t index)
{
	const struct view *view = &sum->slice->view;
	uint32_t entry = 0;
	if (sum->parts[item->node] != (sum->measure == MEASURE_MPI ? COST_IN_MPI : COST_OUTSIDE_MPI))
		return;
	for (uint32_t node = item->node; node; node = view->tree.nodes.items[node].parent) {
		const uint32_t function = view->tree.nodes.items[node].key;
		if (sum->measure == MEASURE_MPI) {
			if (sum->parts[node] == COST_IN_MPI &&
			    mpi_names_call(view->functions.items[function].symbol))
				entry = function;
		} else if (sum->counted[function] != index + 1) {
			sum->counted[function] = index + 1;
			sum->values[function] += item->value;
		}
		if (sum->measure == MEASURE_SELF)
			break;
	}
	if (entry)
		sum->values[entry] += item->value;
}

struct spread *rank_range_spreads(const struct run *run, enum side side, const struct slice *slice,
				  enum measure measure)
{
	const uint32_t functions = slice->view.functions.count, count = slice->label_values[side].count;
	const struct label_value *items = slice->label_values[side].items;
	struct spread *spreads = allocate(functions, sizeof *spreads);
	const struct rank_sum sum = { slice, measure, mpi_marks_parts(slice),
				      allocate(functions, sizeof(int64_t)),
				      allocate(functions, sizeof(uint32_t)) };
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
			add_stack(&sum, &items[link - 1], link - 1);
		for (uint32_t i = 0; i < functions; i++) {
			spread_add(&spreads[i], rank, sum.values[i]);
			sum.values[i] = 0;
		}
	}
	free(firsts);
	free(nexts);
	free(sum.parts);
	free(sum.values);
	free(sum.counted);
	return spreads;
}
