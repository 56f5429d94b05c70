#include "analyse/transform/prune.h"

#include <string.h>

/* These are parts of the total. A smaller function gets no box, and a smaller arrow is drawn only if it is
 * the largest into its box. */
#define LEAST_BOX 0.005
#define LEAST_ARROW 0.01

struct candidate {
	uint32_t function, rank;
	int64_t largest_in, largest_out;
	double score;
};

static int compare_scores(const void *left, const void *right, void *unused)
{
	const struct candidate *a = left, *b = right;

	(void)unused;
	return COMPARE(b->score, a->score) ?: COMPARE(a->rank, b->rank);
}

/* A function that only passes one caller's cost on to one callee tells little, however large it is. */
static double score(const struct candidate *candidate, const struct graph_row *row, bool has_baseline)
{
	double total = (double)cost_size(row->total), own = (double)cost_size(row->self);
	double change = has_baseline ? (double)cost_change_size(row->self) : 0;

	return 4 * own + 8 * change + (total - (double)candidate->largest_out) / 2 +
	       (total - (double)candidate->largest_in) / 4 + total / 64;
}

/* Returns, for free(), whether each function is kept. */
static bool *choose_boxes(struct pruned *pruned, const struct view *view, const struct graph *graph,
			  uint32_t most)
{
	uint32_t count = view->functions.count;
	struct candidate *candidates = allocate(count, sizeof(*candidates));
	bool *kept = allocate(count, sizeof(*kept));
	double least = LEAST_BOX * (double)cost_size(graph->rows[0].total);

	for (uint32_t i = 0; i < graph->edges.count; i++) {
		const struct graph_edge *edge = &graph->edges.items[i];
		int64_t *in = &candidates[edge->callee].largest_in,
			*out = &candidates[edge->caller].largest_out;

		*in = combined(COMBINE_MAX, *in, cost_size(edge->sides));
		*out = combined(COMBINE_MAX, *out, cost_size(edge->sides));
	}
	for (uint32_t i = 1; i < count; i++) {
		const struct graph_row *row = &graph->rows[i];

		pruned->function_count += cost_size(row->total) > 0;
		candidates[i].function = i;
		candidates[i].rank = row->rank;
		if ((double)cost_size(row->total) >= least)
			candidates[i].score = score(&candidates[i], row, view->has_baseline);
	}
	sort(candidates, count, sizeof(*candidates), compare_scores, NULL);
	for (uint32_t i = 0; i < count && i < most && candidates[i].score > 0; i++) {
		kept[candidates[i].function] = true;
		*array_push(&pruned->boxes) = candidates[i].function;
	}
	array_sort(&pruned->boxes, graph_compare_ranks, graph->rows);
	free(candidates);
	return kept;
}

static int compare_arrows(const void *left, const void *right, void *rows)
{
	const struct arrow *a = left, *b = right;

	return COMPARE(cost_size(b->sides), cost_size(a->sides)) ?: graph_compare_ranks(&a->caller, &b->caller, rows) ?: graph_compare_ranks(&a->callee, &b->callee, rows);
}

/* Finds the arrows by summing the tree again, without the functions that are not kept. */
static void find_arrows(struct pruned *pruned, const struct view *view, const struct graph *whole,
			const bool *kept)
{
	struct view rest = { .counter = view->counter, .functions = view->functions };
	uint32_t *moved = allocate(view->tree.nodes.count, sizeof(*moved));
	TABLE(struct graph_edge) direct = { 0 };
	struct graph graph;

	tree_init(&rest.tree);
	for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
		const struct node *at = &view->tree.nodes.items[node];

		moved[node] = kept[at->key] ? tree_child(&rest.tree, moved[at->parent], at->key)
					    : moved[at->parent];
		for (enum side side = 0; side < SIDES; side++)
			view_add(&rest, side, moved[node], view_self(view, side, node));
	}
	for (uint32_t i = 0; i < whole->edges.count; i++)
		if (kept[whole->edges.items[i].caller] && kept[whole->edges.items[i].callee])
			table_intern(&direct, &whole->edges.items[i], offsetof(struct graph_edge, paths));
	graph_sum(&graph, &rest);
	for (uint32_t i = 0; i < graph.edges.count; i++) {
		const struct graph_edge *edge = &graph.edges.items[i];
		struct graph_edge wanted = { .caller = edge->caller, .callee = edge->callee };
		uint32_t index = table_intern(&direct, &wanted, offsetof(struct graph_edge, paths));

		if (edge->caller && cost_size(edge->sides))
			*array_push(&pruned->arrows) =
				(struct arrow){ edge->caller,
						edge->callee,
						{ edge->sides[0], edge->sides[1] },
						!memcmp(direct.items[index].sides, edge->sides,
							sizeof(edge->sides)) };
	}
	array_sort(&pruned->arrows, compare_arrows, whole->rows);
	graph_free(&graph);
	table_free(&direct);
	free(moved);
	rest.functions = (typeof(rest.functions)){ 0 };
	view_free(&rest);
}

static void thin_arrows(struct pruned *pruned, const struct view *view, const struct graph *graph)
{
	bool *is_reached = allocate(view->functions.count, sizeof(*is_reached));
	double least = LEAST_ARROW * (double)cost_size(graph->rows[0].total);
	uint32_t count = 0, spare = pruned->boxes.count / 2 + 8;

	for (uint32_t i = 0; i < pruned->arrows.count; i++) {
		const struct arrow *arrow = &pruned->arrows.items[i];

		if (is_reached[arrow->callee] && (!spare || (double)cost_size(arrow->sides) < least))
			continue;
		spare -= is_reached[arrow->callee];
		is_reached[arrow->callee] = true;
		pruned->arrows.items[count++] = *arrow;
	}
	pruned->arrows_left_out = pruned->arrows.count - count;
	pruned->arrows.count = count;
	free(is_reached);
}

void prune(struct pruned *pruned, const struct view *view, const struct graph *graph, uint32_t most)
{
	*pruned = (struct pruned){ 0 };
	bool *kept = choose_boxes(pruned, view, graph, most);

	find_arrows(pruned, view, graph, kept);
	thin_arrows(pruned, view, graph);
	free(kept);
}

void pruned_free(struct pruned *pruned)
{
	array_free(&pruned->boxes);
	array_free(&pruned->arrows);
}
