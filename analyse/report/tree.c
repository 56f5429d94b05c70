/* tree.c - the call tree, indented, without its smallest branches. */
#include <math.h>

#include "analyse/report/report.h"

struct outline {
	const struct view *view;
	const int64_t *values; /* cumulative, by node */
	int64_t total;
};

static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct outline *outline = context;
	int64_t a = outline->values[*(const uint32_t *)left], b = outline->values[*(const uint32_t *)right];

	return COMPARE(llabs(b), llabs(a)) ?: view_compare_names(left, right, (void *)outline->view);
}

static float percent_of(const struct outline *outline, uint32_t node)
{
	return outline->total ? (float)((double)outline->values[node] / (double)outline->total * 100) : 0;
}

static bool is_large(const struct outline *outline, uint32_t node)
{
	float own = fabsf(percent_of(outline, node));

	return own >= 1 ||
	       (own >= 0.1 && fabsf(percent_of(outline, outline->view->tree.nodes.items[node].parent)) >= 1);
}

int tree_write(const struct report *report, struct output *out, struct error *err)
{
	const struct view *view = report->view;
	const struct node *nodes = view->tree.nodes.items;
	int64_t *values = view_cumulative_values(view);
	struct outline outline = { view, values, 0 };
	uint32_t *order = tree_preorder(&view->tree, compare_nodes, &outline),
		 *depths = tree_depths(&view->tree);
	ARRAY(uint32_t) waiting = { 0 }; /* by depth, the large children that are still to come */
	uint32_t open_depth = 0;         /* a node deeper than this is in a branch that was left out */

	(void)err;
	for (uint32_t node = 0; node < view->tree.nodes.count; node++)
		outline.total =
			combined(view->counter.combine, outline.total, view_self(view, SIDE_RUN, node).value);
	if (report_notes(report, out->stream))
		fputc('\n', out->stream);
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
		if (view_self_value(view, node))
			fprintf(out->stream, "->(%.2f) ", percent_of(&outline, node));
		text_put(view_node_function(view, node)->name, out->stream);
		fputc('\n', out->stream);
	}
	array_free(&waiting);
	free(order);
	free(depths);
	free(values);
	return 0;
}
