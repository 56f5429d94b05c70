#include "navigator/data/branches.h"

#include <math.h>
#include <string.h>

static struct branch_node with_costs(uint32_t node, const struct cost sides[SIDES], double width)
{
	return (struct branch_node){ node, { sides[SIDE_RUN].value, sides[SIDE_BASELINE].value }, width };
}

struct branch_node branches_whole_node(const struct slice *slice, uint32_t node)
{
	return with_costs(node, slice_node_total(slice, node).sides, slice_node_width(slice, node));
}

static void add_values(const struct branches *branches, struct cost sum[SIDES], const struct branch_node *at)
{
	for (enum side side = 0; side < SIDES; side++)
		value_add(&sum[side], at->values[side], branches->slice->view.counter.combine);
}

static void add_node(const struct branches *branches, struct branch *branch, struct branch_node at)
{
	add_values(branches, branch->total, &at);
	branch->width += at.width;
	*array_push(&branch->nodes) = at;
}

static uint32_t add_branch(struct branches *branches, uint32_t parent, const struct graph_row *row)
{
	const struct branch branch = { .row = row,
				       .parent = parent,
				       .depth = branches->all.items[parent].depth + 1 };
	*array_push(&branches->all) = branch;
	return branches->all.count - 1;
}

/* Adds the node to that child of the branch `parent` which has the node's function. */
static void pass_on(struct branches *branches, uint32_t parent, struct branch_node at)
{
	if (at.width == 0)
		return;
	const uint32_t function = branches->slice->view.tree.nodes.items[at.node].key;
	if (branches->slots[function] < branches->all.items[parent].first_child)
		branches->slots[function] =
			add_branch(branches, parent, &branches->slice->graph.rows[function]);
	add_node(branches, &branches->all.items[branches->slots[function]], at);
}

/* This and expand_by_edges() add the children of a branch, and add its self cost to `self`. */
static void expand_by_tree(struct branches *branches, uint32_t index, struct cost self[SIDES])
{
	const struct view *view = &branches->slice->view;
	const struct node *nodes = view->tree.nodes.items;
	const struct branch branch = branches->all.items[index];

	if (index == 0 && branches->is_whole && branches->direction == TO_CALLERS) {
		for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
			const struct node_costs own = slice_node_self(branches->slice, node);
			pass_on(branches, 0, with_costs(node, own.sides, (double)cost_magnitude(own.sides)));
		}
		values_add(self, slice_node_self(branches->slice, 0).sides, view->counter.combine);
		return;
	}
	for (uint32_t i = 0; i < branch.nodes.count; i++) {
		struct branch_node at = branch.nodes.items[i];
		if (branches->direction == TO_CALLEES) {
			values_add(self, slice_node_self(branches->slice, at.node).sides,
				   view->counter.combine);
			for (uint32_t child = nodes[at.node].first_child; child;
			     child = nodes[child].next_sibling)
				pass_on(branches, index, branches_whole_node(branches->slice, child));
		} else if ((at.node = nodes[at.node].parent)) {
			pass_on(branches, index, at);
		} else {
			add_values(branches, self, &at);
		}
	}
}

static void set_total(struct branch *branch, const struct cost sides[SIDES])
{
	memcpy(branch->total, sides, sizeof branch->total);
	branch->width = (double)cost_size(sides);
}

static void expand_by_edges(struct branches *branches, uint32_t index, struct cost self[SIDES])
{
	const struct graph *graph = &branches->slice->graph;
	const struct graph_row *row = branches->all.items[index].row;
	/* The functions on the way from the root are marked and skipped, since they would lead round in a
	 * circle. */
	for (uint32_t at = index; at; at = branches->all.items[at].parent)
		branches->slots[branches->all.items[branches->all.items[at].parent].row - graph->rows] =
			index + 1;
	for (uint32_t i = 0; i < row->edge_counts[branches->direction]; i++) {
		const struct graph_edge *edge = graph_edge_at(graph, row, branches->direction, i);
		const struct graph_row *other = graph_edge_end(graph, edge, branches->direction);
		if (branches->slots[other - graph->rows] != index + 1 && other != row) {
			const uint32_t child = add_branch(branches, index, other);
			set_total(&branches->all.items[child], edge->sides);
		}
	}
	if (branches->direction == TO_CALLEES)
		values_add(self, row->self, COMBINE_SUM);
}

static int compare_branches(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct branch *a = left, *b = right;
	return COMPARE(cost_change_size(b->total), cost_change_size(a->total)) ?: COMPARE(b->width, a->width) ?: COMPARE(a->row->rank, b->row->rank);
}

void branches_expand(struct branches *branches, uint32_t index)
{
	if (branches->all.items[index].is_expanded)
		return;
	const uint32_t first = branches->all.items[index].first_child = branches->all.count;
	struct cost self[SIDES] = { 0 };
	(branches->slice->stacks ? expand_by_tree : expand_by_edges)(branches, index, self);
	struct branch *branch = &branches->all.items[index];
	memcpy(branch->self, self, sizeof self);
	branch->is_expanded = true;
	branch->child_count = branches->all.count - first;
	array_free(&branch->nodes);
	branch->nodes = (typeof(branch->nodes)){ 0 };
	sort(branches->all.items + first, branch->child_count, sizeof *branch, compare_branches, NULL);
	double reach = 0;
	for (uint32_t i = branches->all.count; i-- > first;)
		branches->all.items[i].reach = reach = fmax(reach, branches->all.items[i].width);
}

void branches_init(struct branches *branches, const struct slice *slice, enum direction direction,
		   const struct graph_row *function)
{
	*branches = (struct branches){ .slice = slice, .direction = direction, .is_whole = !function };
	branches->slots = allocate(slice->view.functions.count, sizeof *branches->slots);
	struct branch *root = array_push(&branches->all);
	if (!slice->stacks) {
		root->row = function ?: slice_find(slice, "<spontaneous>", NULL, NULL) ?: slice_row(slice, 0, false);
		set_total(root, root->row->total);
		return;
	}
	root->row = function ?: slice->graph.rows;
	if (root->row == slice->graph.rows) {
		add_node(branches, root, branches_whole_node(slice, 0));
		return;
	}
	const struct node *nodes = slice->view.tree.nodes.items;
	bool *under = slice_nodes_under(slice, root->row);
	for (uint32_t node = 1; node < slice->view.tree.nodes.count; node++)
		if (under[node] && !under[nodes[node].parent])
			add_node(branches, root, branches_whole_node(slice, node));
	free(under);
}

void branches_free(struct branches *branches)
{
	for (uint32_t i = 0; i < branches->all.count; i++)
		array_free(&branches->all.items[i].nodes);
	array_free(&branches->all);
	free(branches->slots);
}

uint32_t branches_follow(struct branches *branches, const char *path)
{
	uint32_t at = 0;
	while (*path) {
		char *end;
		const long long rank = strtoll(path, &end, 10);
		if (end == path || (*end && *end != '.'))
			return NO_INDEX;
		path = end + (*end == '.');
		branches_expand(branches, at);
		const uint32_t last =
			branches->all.items[at].first_child + branches->all.items[at].child_count;
		for (at = branches->all.items[at].first_child;
		     at < last && branches->all.items[at].row->rank != rank;)
			at++;
		if (at == last)
			return NO_INDEX;
	}
	return at;
}

char *branches_path(const struct branches *branches, uint32_t index)
{
	const size_t size = (size_t)branches->all.items[index].depth * sizeof "4294967295" + 1;
	char *path = allocate(size, 1), *start = path + size - 1;
	for (uint32_t at = index; at; at = branches->all.items[at].parent) {
		if (at != index)
			*--start = '.';
		uint32_t rank = branches->all.items[at].row->rank;
		do
			*--start = (char)('0' + rank % 10);
		while (rank /= 10);
	}
	return memmove(path, start, strlen(start) + 1);
}

/* The branches that may be shown next, sorted with the best last. It has only one child of each shown branch,
 * so it stays short. */
struct frontier {
	ARRAY(uint32_t) waiting;
	const struct branches *branches;
	double least_width;
};

/* Adds the first child of the branch, from the index `child` on, that is wide enough. Siblings are sorted by
 * their change, which need not be the order of their widths. Ordering them by `reach` and not by `width`
 * shows them in their sorted order, so that a page has no gap between them. */
static void add_next_child(struct frontier *frontier, const struct branch *parent, uint32_t child)
{
	const struct branch *all = frontier->branches->all.items;
	while (child < parent->first_child + parent->child_count && all[child].width < frontier->least_width)
		child++;
	if (child >= parent->first_child + parent->child_count)
		return;
	uint32_t *at = array_push(&frontier->waiting);
	for (; at > frontier->waiting.items &&
	       (COMPARE(all[child].reach, all[at[-1]].reach) ?: COMPARE(at[-1], child)) < 0;
	     at--)
		*at = at[-1];
	*at = child;
}

void branches_grow(struct branches *branches, struct growth growth)
{
	const struct branch top = branches->all.items[growth.top];
	struct frontier frontier = { .branches = branches, .least_width = growth.narrowest * top.width };
	*array_push(&frontier.waiting) = growth.top;
	for (uint32_t shown = 0; shown < growth.most && frontier.waiting.count; shown++) {
		const uint32_t index = frontier.waiting.items[--frontier.waiting.count];
		branches_expand(branches, index);
		struct branch *branch = &branches->all.items[index];
		branch->is_shown = true;
		if (index != growth.top)
			add_next_child(&frontier, &branches->all.items[branch->parent], index + 1);
		if (branch->depth - top.depth < growth.deepest)
			add_next_child(&frontier, branch, branch->first_child + (shown ? 0 : growth.skipped));
	}
	array_free(&frontier.waiting);
}
