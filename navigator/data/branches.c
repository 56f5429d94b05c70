#include "navigator/data/branches.h"

#include <stdio.h>
#include <string.h>

static struct weight weight_of(struct measure measure)
{
	return (struct weight){ measure.value, measure.before,
				combined(COMBINE_MAX, measure.value, measure.before) };
}

static void add_member(const struct branches *branches, struct branch *branch, uint32_t node,
		       struct weight weight)
{
	const enum combine combine = branches->slice->ranking.counter.combine;
	const uint32_t count = branch->members.count;
	weight_add(&branch->total, weight, combine);
	if (count && branch->members.items[count - 1].node == node)
		weight_add(&branch->members.items[count - 1].weight, weight, combine);
	else
		*array_push(&branch->members) = (struct member){ node, weight };
}

static uint32_t add_branch(struct branches *branches, uint32_t parent, const struct row *row)
{
	const struct branch branch = { .row = row,
				       .parent = parent,
				       .depth = branches->all.items[parent].depth + 1 };
	*array_push(&branches->all) = branch;
	return branches->all.count - 1;
}

/* Gives the weight to the parent's child for the node's function. */
static void pass_on(struct branches *branches, uint32_t parent, uint32_t node, struct weight weight)
{
	const struct slice *slice = branches->slice;
	if (!weight.width)
		return;
	const uint32_t row = slice->rows[slice->view.tree.nodes.items[node].key];
	if (branches->slots[row] < branches->all.items[parent].first_child)
		branches->slots[row] = add_branch(branches, parent, &slice->ranking.rows.items[row]);
	add_member(branches, &branches->all.items[branches->slots[row]], node, weight);
}

static struct weight expand_by_tree(struct branches *branches, uint32_t index)
{
	const struct slice *slice = branches->slice;
	const struct node *nodes = slice->view.tree.nodes.items;
	const struct branch branch = branches->all.items[index];
	struct weight self = { 0 };

	if (index == 0 && branches->is_whole && branches->direction == TO_CALLERS) {
		for (uint32_t node = 1; node < slice->view.tree.nodes.count; node++)
			pass_on(branches, 0, node, slice_self(slice, node));
		return slice_self(slice, 0);
	}
	for (const struct member *at = branch.members.items; at < branch.members.items + branch.members.count;
	     at++) {
		if (branches->direction == TO_CALLEES) {
			weight_add(&self, slice_self(slice, at->node), slice->ranking.counter.combine);
			for (uint32_t child = nodes[at->node].first_child; child;
			     child = nodes[child].next_sibling)
				pass_on(branches, index, child, slice->totals[child]);
		} else if (nodes[at->node].parent) {
			pass_on(branches, index, nodes[at->node].parent, at->weight);
		} else {
			weight_add(&self, at->weight, slice->ranking.counter.combine);
		}
	}
	return self;
}

static struct weight expand_by_edges(struct branches *branches, uint32_t index)
{
	const struct row *rows = branches->slice->ranking.rows.items, *row = branches->all.items[index].row;
	/* A function that is on the way here would lead round in a circle. */
	for (uint32_t at = index; at; at = branches->all.items[at].parent)
		branches->slots[branches->all.items[branches->all.items[at].parent].row - rows] = index + 1;
	for (uint32_t i = 0; i < row->edge_counts[branches->direction]; i++) {
		const struct edge *edge = &row->edges[branches->direction][i];
		if (branches->slots[edge->to] != index + 1 && &rows[edge->to] != row) {
			const uint32_t child = add_branch(branches, index, &rows[edge->to]);
			branches->all.items[child].total = weight_of(edge->cost);
		}
	}
	return branches->direction == TO_CALLEES ? weight_of(row->self) : (struct weight){ 0 };
}

static int compare_branches(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct branch *a = left, *b = right;
	return COMPARE(weight_size(b->total), weight_size(a->total)) ?: COMPARE(b->total.width, a->total.width) ?: COMPARE(a->row, b->row);
}

void branches_expand(struct branches *branches, uint32_t index)
{
	if (branches->all.items[index].is_expanded)
		return;
	const uint32_t first = branches->all.items[index].first_child = branches->all.count;
	const struct weight self =
		(branches->slice->stacks ? expand_by_tree : expand_by_edges)(branches, index);
	struct branch *branch = &branches->all.items[index];
	branch->self = self;
	branch->is_expanded = true;
	branch->child_count = branches->all.count - first;
	array_free(&branch->members);
	branch->members = (typeof(branch->members)){ 0 };
	sort(branches->all.items + first, branch->child_count, sizeof *branch, compare_branches, NULL);
	int64_t reach = 0;
	for (uint32_t i = branches->all.count; i-- > first;)
		branches->all.items[i].reach = reach =
			combined(COMBINE_MAX, reach, branches->all.items[i].total.width);
}

void branches_init(struct branches *branches, const struct slice *slice, enum direction direction,
		   const struct row *function)
{
	const struct ranking *ranking = &slice->ranking;
	*branches = (struct branches){ .slice = slice, .direction = direction, .is_whole = !function };
	branches->slots = allocate(ranking->rows.count, sizeof *branches->slots);
	struct branch *root = array_push(&branches->all);
	if (!slice->stacks) {
		root->row = function ?: ranking_find(ranking, "<spontaneous>", NULL, NULL) ?: ranking->rows.items;
		root->total = weight_of(root->row->total);
		return;
	}
	root->row = function ?: &ranking->rows.items[slice->rows[0]];
	if (root->row->function == 0) {
		add_member(branches, root, 0, slice->totals[0]);
		return;
	}
	const struct node *nodes = slice->view.tree.nodes.items;
	bool *under = slice_nodes_under(slice, root->row);
	for (uint32_t node = 1; node < slice->view.tree.nodes.count; node++)
		if (under[node] && !under[nodes[node].parent])
			add_member(branches, root, node, slice->totals[node]);
	free(under);
}

void branches_free(struct branches *branches)
{
	for (uint32_t i = 0; i < branches->all.count; i++)
		array_free(&branches->all.items[i].members);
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
	const size_t size = (size_t)branches->all.items[index].depth * sizeof "9223372036854775807" + 1;
	char *path = allocate(size, 1), *start = path + size - 1;
	for (uint32_t at = index; at; at = branches->all.items[at].parent) {
		if (at != index)
			*--start = '.';
		int64_t rank = branches->all.items[at].row->rank;
		do
			*--start = (char)('0' + rank % 10);
		while (rank /= 10);
	}
	return memmove(path, start, strlen(start) + 1);
}

/* A binary heap of branches, with the widest first. */
struct frontier {
	const struct branches *branches;
	ARRAY(uint32_t) heap;
};

/* Siblings are in the order of their values or changes, not of their widths. By reach they come out in that
 * order, so a page shows them without a gap. */
static bool goes_before(const struct frontier *frontier, uint32_t a, uint32_t b)
{
	const struct branch *all = frontier->branches->all.items;
	return (COMPARE(all[b].reach, all[a].reach) ?: COMPARE(a, b)) < 0;
}

static void frontier_add(struct frontier *frontier, uint32_t branch)
{
	uint32_t at = frontier->heap.count;
	array_extend(&frontier->heap, (size_t)at + 1);
	for (uint32_t *heap = frontier->heap.items; at && goes_before(frontier, branch, heap[(at - 1) / 2]);
	     at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	frontier->heap.items[at] = branch;
}

static uint32_t frontier_take(struct frontier *frontier)
{
	uint32_t *heap = frontier->heap.items, at = 0;
	const uint32_t widest = heap[0], count = --frontier->heap.count, last = heap[count];
	for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && goes_before(frontier, heap[child + 1], heap[child]);
		if (!goes_before(frontier, heap[child], last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return widest;
}

void branches_grow(struct branches *branches, struct growth growth)
{
	const struct branch top = branches->all.items[growth.top];
	struct frontier frontier = { .branches = branches };
	frontier_add(&frontier, growth.top);
	for (uint32_t shown = 0; shown < growth.most && frontier.heap.count; shown++) {
		const uint32_t index = frontier_take(&frontier);
		branches_expand(branches, index);
		struct branch *branch = &branches->all.items[index];
		branch->is_shown = true;
		if (branch->depth - top.depth == growth.deepest)
			continue;
		for (uint32_t i = index == growth.top ? growth.skipped : 0; i < branch->child_count; i++)
			if ((double)branches->all.items[branch->first_child + i].total.width >=
			    growth.narrowest * (double)top.total.width)
				frontier_add(&frontier, branch->first_child + i);
	}
	array_free(&frontier.heap);
}
