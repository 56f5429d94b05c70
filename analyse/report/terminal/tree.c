/* tree.c - --tree: the call tree, indented, without its smallest branches. */
#include "analyse/driver/format.h"
#include "analyse/report/style.h"

struct tree_report {
	const struct view *view;
	const int64_t *values; /* cumulative, by node */
	int64_t *sizes;        /* by node, from find_sizes() */
	int64_t total;
};

static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct tree_report *tree = context;
	int64_t a = tree->values[*(const uint32_t *)left], b = tree->values[*(const uint32_t *)right];

	return COMPARE(llabs(b), llabs(a)) ?: view_compare_names(left, right, (void *)tree->view);
}

static float percent_of(const struct tree_report *tree, int64_t value)
{
	return tree->total ? (float)((double)value / (double)tree->total * 100) : 0;
}

static bool is_large(const struct tree_report *tree, uint32_t node)
{
	float own = percent_of(tree, tree->sizes[node]);
	uint32_t parent = tree->view->tree.nodes.items[node].parent;

	return own >= 1 || (own >= 0.1 && percent_of(tree, tree->sizes[parent]) >= 1);
}

/* Returns, for free(), the size that decides whether each node is shown. It is the largest change at or below
 * the node, so that changes in opposite directions do not cancel; igprof takes only the node's own. */
static int64_t *find_sizes(const struct view *view, const int64_t *values, bool igprof)
{
	int64_t *sizes = allocate(view->tree.nodes.count, sizeof(*sizes));

	for (uint32_t node = view->tree.nodes.count; node--;) {
		int64_t *above = &sizes[view->tree.nodes.items[node].parent];

		sizes[node] = combined(COMBINE_MAX, sizes[node], llabs(values[node]));
		if (!igprof)
			*above = combined(COMBINE_MAX, *above, sizes[node]);
	}
	return sizes;
}

static int tree_write(const struct report *report, struct output *out, struct error *err)
{
	const struct view *view = report->view;
	const struct node *nodes = view->tree.nodes.items;
	int64_t *values = view_cumulative_values(view);
	struct tree_report tree = { view, values, find_sizes(view, values, report->options->igprof), 0 };
	struct node_costs *costs =
		view->has_baseline && !report->options->igprof ? view_cumulative_costs(view) : NULL;
	uint32_t *order = tree_preorder(&view->tree, compare_nodes, &tree),
		 *depths = tree_depths(&view->tree);
	ARRAY(uint32_t) waiting = { 0 }; /* by depth, the large children that are still to come */
	uint32_t open_depth = 0;         /* a node deeper than this is in a branch that was left out */

	(void)err;
	for (uint32_t node = 0; node < view->tree.nodes.count; node++)
		tree.total =
			combined(view->counter.combine, tree.total, view_self(view, SIDE_RUN, node).value);
	report_notes(report, "\n", out->stream);
	for (uint32_t i = 0; i < view->tree.nodes.count; i++) {
		uint32_t node = order[i], depth = depths[node];

		if (depth > open_depth)
			continue;
		open_depth = depth;
		if (node && !is_large(&tree, node))
			continue;
		open_depth++;
		array_extend(&waiting, (size_t)depth + 1);
		for (uint32_t child = nodes[node].first_child; child; child = nodes[child].next_sibling)
			waiting.items[depth] += is_large(&tree, child);
		for (uint32_t level = 0; level < depth; level++)
			fputs(waiting.items[level] ? " |" : "  ", out->stream);
		if (depth)
			waiting.items[depth - 1]--;
		if (costs && values[node])
			fprintf(out->stream, "->(%+.2f%s) ", percent_of(&tree, values[node]),
				noise_judge(view, costs[node].sides) == CHANGE_NOISE ? "~" : "");
		else if (view_self_value(view, node))
			fprintf(out->stream, "->(%.2f) ", percent_of(&tree, values[node]));
		text_put(view_node_function(view, node)->name, out->stream);
		fputc('\n', out->stream);
	}
	array_free(&waiting);
	free(order);
	free(depths);
	free(values);
	free(costs);
	free(tree.sizes);
	return 0;
}

const struct format tree_format = {
	.option = { "--tree", "-T", .help = "the call tree, indented" },
	.write = tree_write,
	.output = OUTPUT_TEXT_WITH_NOTES,
};
