/* tree.c - --tree: the call tree, indented, without its smallest branches. */
#include "analyse/driver/format.h"
#include "analyse/report/same_code.h"
#include "analyse/report/style.h"

/* Beyond this depth, a line starts with its depth, and the indentation begins anew every so many levels.
 * Otherwise the output would be quadratic in the depth. igprof's stacks are never as deep. */
enum { MOST_INDENTED = 1000, DEEP_LEVELS = 20 };

struct tree_report {
	const struct view *view;
	const struct node_costs *costs; /* cumulative, by node */
	int64_t *sizes;                 /* by node, from find_sizes() */
};

static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct tree_report *tree = context;
	const struct cost *a = tree->costs[*(const uint32_t *)left].sides;
	const struct cost *b = tree->costs[*(const uint32_t *)right].sides;

	return COMPARE(cost_change_size(b), cost_change_size(a))
		       ?: view_compare_names(left, right, (void *)tree->view);
}

static float percent_of(const struct tree_report *tree, int64_t value)
{
	int64_t total = tree->costs[0].sides[SIDE_RUN].value;

	return total ? (float)((double)value / (double)total * 100) : 0;
}

static bool is_large(const struct tree_report *tree, uint32_t node)
{
	float own = percent_of(tree, tree->sizes[node]);
	uint32_t parent = tree->view->tree.nodes.items[node].parent;

	return own >= 1 || (own >= 0.1 && percent_of(tree, tree->sizes[parent]) >= 1);
}

/* Returns, for free(), the size that decides whether each node is shown. It is the largest change at or below
 * the node, so that changes in opposite directions do not cancel; igprof takes only the node's own. */
static int64_t *find_sizes(const struct view *view, const struct node_costs *costs, bool igprof)
{
	int64_t *sizes = allocate(view->tree.nodes.count, sizeof(*sizes));

	for (uint32_t node = view->tree.nodes.count; node--;) {
		int64_t *above = &sizes[view->tree.nodes.items[node].parent];

		sizes[node] = combined(COMBINE_MAX, sizes[node], llabs(cost_change(costs[node].sides).value));
		if (!igprof)
			*above = combined(COMBINE_MAX, *above, sizes[node]);
	}
	return sizes;
}

/* Moves the nodes that are shown to the front of `order`, which is a pre-order, and returns their number. */
static uint32_t keep_shown(const struct tree_report *tree, uint32_t *order, const uint32_t *depths)
{
	uint32_t count = 0, open_depth = 0; /* a node deeper than this is in a branch that was left out */

	for (uint32_t i = 0; i < tree->view->tree.nodes.count; i++) {
		uint32_t node = order[i];

		if (depths[node] > open_depth)
			continue;
		open_depth = depths[node];
		if (!node || is_large(tree, node)) {
			open_depth++;
			order[count++] = node;
		}
	}
	return count;
}

static int tree_write(const struct report *report, struct output *out, struct error *err)
{
	const struct view *view = report->view;
	const struct node *nodes = view->tree.nodes.items;
	struct node_costs *costs = view_cumulative_costs(view);
	struct tree_report tree = { view, costs, find_sizes(view, costs, report->options->igprof) };
	uint32_t *order = tree_preorder(&view->tree, compare_nodes, &tree),
		 *depths = tree_depths(&view->tree);
	ARRAY(uint32_t) waiting = { 0 }; /* by depth, the large children that are still to come */
	uint32_t count = keep_shown(&tree, order, depths);

	(void)err;
	for (uint32_t i = 0; i < count; i++)
		if (percent_of(&tree, tree.sizes[order[i]]) >= 1)
			same_code_note(report, view_node_function(view, order[i]));
	report_notes(report, "\n", out->stream);
	for (uint32_t i = 0; i < count; i++) {
		uint32_t node = order[i], depth = depths[node];
		int64_t change = cost_change(costs[node].sides).value;

		array_extend(&waiting, (size_t)depth + 1);
		for (uint32_t child = nodes[node].first_child; child; child = nodes[child].next_sibling)
			waiting.items[depth] += is_large(&tree, child);
		if (depth > MOST_INDENTED)
			fprintf(out->stream, "[%u] ", depth);
		for (uint32_t level = depth > MOST_INDENTED ? depth - 1 - (depth - 1) % DEEP_LEVELS : 0;
		     level < depth; level++)
			fputs(waiting.items[level] ? " |" : "  ", out->stream);
		if (depth)
			waiting.items[depth - 1]--;
		if (view->has_baseline && !report->options->igprof && change)
			fprintf(out->stream, "->(%+.2f%s) ", percent_of(&tree, change),
				noise_judge(view, costs[node].sides) == CHANGE_NOISE ? "~" : "");
		else if (view_self_value(view, node))
			fprintf(out->stream, "->(%.2f) ", percent_of(&tree, change));
		text_put_line("", view_node_function(view, node)->name, out->stream);
	}
	array_free(&waiting);
	free(order);
	free(depths);
	free(costs);
	free(tree.sizes);
	return 0;
}

const struct format tree_format = {
	.option = { "--tree", "-T", .help = "the call tree, indented" },
	.write = tree_write,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.picks_rows = true,
};
