#include "analyse/model/view.h"

void view_init(struct view *view, struct strings *strings, const struct counter *counter)
{
	*view = (struct view){ .strings = strings, .counter = *counter };
	tree_init(&view->tree);
	table_intern(&view->groups, &(struct group){ 0 }, sizeof(struct group));
	table_intern(&view->inlined_places, &(struct inlined_place){ 0 }, sizeof(struct inlined_place));
	/* The root's scope is not interned, so no function of the program can have the same key. */
	view_function(view, &(struct function){ .symbol = strings_intern(strings, "<spontaneous>"),
						.scope = "root",
						.kind = FRAME_MARKER,
						.file = strings_intern(strings, "<unknown>") });
}

static void free_tree(struct view *view)
{
	tree_free(&view->tree);
	for (enum side side = 0; side < SIDES; side++)
		array_free(&view->self[side]);
}

void view_free(struct view *view)
{
	free_tree(view);
	table_free(&view->functions);
	table_free(&view->groups);
	table_free(&view->inlined_places);
	free(view->frame_functions);
	array_free(&view->mapped_nodes);
}

uint32_t view_function(struct view *view, const struct function *function)
{
	return table_intern(&view->functions, function, offsetof(struct function, role));
}

uint32_t *view_match_functions(const struct view *view, struct view *other)
{
	uint32_t known = other->functions.count, *matches = allocate(known, sizeof(*matches));

	for (uint32_t i = 1; i < view->functions.count; i++) {
		uint32_t same = view_function(other, &view->functions.items[i]);

		if (same < known)
			matches[same] = i;
	}
	return matches;
}

void view_add(struct view *view, enum side side, uint32_t node, struct cost cost)
{
	if (!cost.value && !cost.calls)
		return;
	array_extend(&view->self[side], (size_t)node + 1);
	cost_add(&view->self[side].items[node], cost, view->counter.combine);
}

void view_rebuild(struct view *view, const uint32_t *functions, unsigned flags)
{
	struct view old = *view;
	uint32_t *moved = allocate(old.tree.nodes.count, sizeof(*moved));

	tree_init(&view->tree);
	for (enum side side = 0; side < SIDES; side++)
		view->self[side] = (typeof(*view->self)){ 0 };
	for (uint32_t node = 0; node < old.tree.nodes.count; node++) {
		uint32_t parent = moved[old.tree.nodes.items[node].parent];

		if (!node ||
		    ((flags & REBUILD_COLLAPSE) && view->tree.nodes.items[parent].key == functions[node])) {
			moved[node] = parent;
		} else if (!parent && (flags & REBUILD_KEEP_OUTERMOST)) {
			moved[node] = tree_child(&view->tree, parent,
						 NO_INDEX - node); /* a key that matches no other */
			view->tree.nodes.items[moved[node]].key = functions[node];
		} else {
			moved[node] = tree_child(&view->tree, parent, functions[node]);
		}
		for (enum side side = 0; side < SIDES; side++)
			view_add(view, side, moved[node], view_self(&old, side, node));
	}
	for (uint32_t i = 0; i < view->mapped_nodes.count; i++)
		if (view->mapped_nodes.items[i] != NO_INDEX)
			view->mapped_nodes.items[i] = moved[view->mapped_nodes.items[i]];
	free(moved);
	free_tree(&old);
}

struct node_costs *view_cumulative_costs(const struct view *view)
{
	struct node_costs *costs = allocate(view->tree.nodes.count, sizeof(*costs));

	for (uint32_t node = view->tree.nodes.count; node--;) {
		view_add_costs(view, costs[node].sides, view_self_costs(view, node).sides);
		if (node)
			view_add_costs(view, costs[view->tree.nodes.items[node].parent].sides,
				       costs[node].sides);
	}
	return costs;
}

int64_t *view_side_totals(const struct view *view, enum side side)
{
	int64_t *totals = allocate(view->tree.nodes.count, sizeof(*totals));

	for (uint32_t node = view->self[side].count; node--;) {
		int64_t *above = &totals[view->tree.nodes.items[node].parent];

		totals[node] =
			combined(view->counter.combine, totals[node], view_self(view, side, node).value);
		if (node)
			*above = combined(view->counter.combine, *above, totals[node]);
	}
	return totals;
}

double *view_widths(const struct view *view)
{
	double *widths = allocate(view->tree.nodes.count, sizeof(*widths));

	for (uint32_t node = view->tree.nodes.count; node--;) {
		widths[node] += (double)cost_size(view_self_costs(view, node).sides);
		if (node)
			widths[view->tree.nodes.items[node].parent] += widths[node];
	}
	return widths;
}

int view_compare_names(const void *left, const void *right, void *context)
{
	const struct function *a = view_node_function(context, *(const uint32_t *)left);
	const struct function *b = view_node_function(context, *(const uint32_t *)right);

	return string_compare(a->name, b->name) ?: string_compare(a->symbol, b->symbol) ?: string_compare(a->file, b->file)
		?: string_compare(a->source, b->source) ?: COMPARE(a->line, b->line);
}

struct sized_node {
	int64_t size;
	uint32_t position, node;
};

static int compare_sizes(const void *left, const void *right, void *unused)
{
	const struct sized_node *a = left, *b = right;

	(void)unused;
	return COMPARE(b->size, a->size) ?: COMPARE(a->position, b->position);
}

uint32_t view_largest_nodes(const struct view *view, uint32_t **nodes)
{
	uint32_t *order = tree_preorder(&view->tree, view_compare_names, view);
	ARRAY(struct sized_node) sized = { 0 };

	for (uint32_t i = 0; i < view->tree.nodes.count; i++)
		if (view_self_value(view, order[i]))
			*array_push(&sized) =
				(struct sized_node){ view_self_value(view, order[i]), i, order[i] };
	array_sort(&sized, compare_sizes, NULL);
	for (uint32_t i = 0; i < sized.count; i++)
		order[i] = sized.items[i].node;
	array_free(&sized);
	*nodes = order;
	return sized.count;
}
