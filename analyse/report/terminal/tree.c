/* tree.c - the call tree, indented, without its smallest branches. */
#include "analyse/driver/format.h"
#include "analyse/report/style.h"

struct outline {
	const struct view *view;
	const int64_t *values; /* cumulative, by node */
	int64_t *sizes;        /* likewise, but changes in opposite directions do not cancel */
	int64_t total;
};

static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct outline *outline = context;
	int64_t a = outline->values[*(const uint32_t *)left], b = outline->values[*(const uint32_t *)right];

	return COMPARE(llabs(b), llabs(a)) ?: view_compare_names(left, right, (void *)outline->view);
}

static float percent_of(const struct outline *outline, int64_t value)
{
	return outline->total ? (float)((double)value / (double)outline->total * 100) : 0;
}

static bool is_large(const struct outline *outline, uint32_t node)
{
	float own = percent_of(outline, outline->sizes[node]);
	uint32_t parent = outline->view->tree.nodes.items[node].parent;

	return own >= 1 || (own >= 0.1 && percent_of(outline, outline->sizes[parent]) >= 1);
}

/* Returns them for free(). A node is as large as its own change or any below it. */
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
	struct outline outline = { view, values, find_sizes(view, values, report->options->igprof), 0 };
	struct node_costs *costs =
		view->has_baseline && !report->options->igprof ? view_cumulative_costs(view) : NULL;
	uint32_t *order = tree_preorder(&view->tree, compare_nodes, &outline),
		 *depths = tree_depths(&view->tree);
	ARRAY(uint32_t) waiting = { 0 }; /* by depth, the large children that are still to come */
	uint32_t open_depth = 0;         /* a node deeper than this is in a branch that was left out */

	(void)err;
	for (uint32_t node = 0; node < view->tree.nodes.count; node++)
		outline.total =
			combined(view->counter.combine, outline.total, view_self(view, SIDE_RUN, node).value);
	report_notes(report, "\n", out->stream);
	for (uint32_t i = 0; i < view->tree.nodes.count; i++) {
		uint32_t node = order[i], depth = depths[node];

		if (depth > open_depth)
			continue;
		open_depth = depth;
		if (node && !is_large(&outline, node))
			continue;
		open_depth++;
		array_extend(&waiting, (size_t)depth + 1);
		for (uint32_t child = nodes[node].first_child; child; child = nodes[child].next_sibling)
			waiting.items[depth] += is_large(&outline, child);
		for (uint32_t level = 0; level < depth; level++)
			fputs(waiting.items[level] ? " |" : "  ", out->stream);
		if (depth)
			waiting.items[depth - 1]--;
		if (costs && values[node])
			fprintf(out->stream, "->(%+.2f%s) ", percent_of(&outline, values[node]),
				noise_judge(view, costs[node].sides) == CHANGE_NOISE ? "~" : "");
		else if (view_self_value(view, node))
			fprintf(out->stream, "->(%.2f) ", percent_of(&outline, values[node]));
		text_put(view_node_function(view, node)->name, out->stream);
		fputc('\n', out->stream);
	}
	array_free(&waiting);
	free(order);
	free(depths);
	free(values);
	free(costs);
	free(outline.sizes);
	return 0;
}

const struct format tree_format = {
	.option = { "--tree", "-T", .help = "the call tree, indented" },
	.write = tree_write,
	.output = OUTPUT_TEXT_WITH_NOTES,
};
