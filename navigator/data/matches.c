#include "navigator/data/matches.h"

#include <string.h>

static void add_part(struct branch_node *sum, const struct branch_node *part, enum combine combine)
{
	for (enum side side = 0; side < SIDES; side++)
		sum->values[side] = combined(combine, sum->values[side], part->values[side]);
	sum->width += part->width;
}

/* Returns, for free(), how much of the branch passes through each node of the view. The nodes that are not on
 * the branch's way have no width. */
static struct branch_node *spread_branch(const struct branches *branches, uint32_t top)
{
	const struct slice *slice = branches->slice;
	const struct branch *branch = &branches->all.items[top];
	const struct node *nodes = slice->view.tree.nodes.items;
	const uint32_t count = slice->view.tree.nodes.count;
	const enum combine combine = slice->view.counter.combine;
	struct branch_node *parts = allocate(count, sizeof *parts);
	for (uint32_t i = 0; i < branch->nodes.count; i++)
		add_part(&parts[branch->nodes.items[i].node], &branch->nodes.items[i], combine);
	/* The root of the whole profile has all stacks, in either direction. */
	if (branches->direction == TO_CALLERS && (top || !branches->is_whole)) {
		for (uint32_t node = count; --node;)
			add_part(&parts[nodes[node].parent], &parts[node], combine);
		return parts;
	}
	for (uint32_t node = 1; node < count; node++)
		if (parts[nodes[node].parent].width > 0)
			parts[node] = branches_whole_node(slice, node);
	return parts;
}

/* A match, and how often it is on the way from the root to the node that the walk is at. */
struct tally {
	struct match match;
	uint32_t open;
};

static void count_step(struct tally *tally, struct tree_walk walk, const struct branch_node *part,
		       enum combine combine)
{
	if (walk.leaving) {
		tally->open--;
	} else if (!tally->open++) {
		for (enum side side = 0; side < SIDES; side++)
			value_add(&tally->match.total[side], part->values[side], combine);
		tally->match.width += part->width;
	}
}

static int by_width(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct match *a = left, *b = right;
	return COMPARE(b->width, a->width) ?: COMPARE(a->row->rank, b->row->rank);
}

void matches_find(struct matches *matches, const struct branches *branches, uint32_t top, const char *text)
{
	const struct view *view = &branches->slice->view;
	struct branch_node *parts = spread_branch(branches, top);
	struct tally *tallies = allocate(view->functions.count, sizeof *tallies), any = { 0 };
	for (uint32_t i = 1; i < view->functions.count; i++)
		if (strcasestr(view->functions.items[i].name, text))
			tallies[i].match.row = &branches->slice->graph.rows[i];
	for (struct tree_walk walk = { 0 }; tree_step(&view->tree, &walk) && walk.node;) {
		struct tally *tally = &tallies[view->tree.nodes.items[walk.node].key];
		if (tally->match.row && parts[walk.node].width > 0) {
			count_step(tally, walk, &parts[walk.node], view->counter.combine);
			count_step(&any, walk, &parts[walk.node], view->counter.combine);
		}
	}
	*matches = (struct matches){ .any = any.match };
	for (uint32_t i = 1; i < view->functions.count; i++)
		if (tallies[i].match.width > 0)
			*array_push(&matches->all) = tallies[i].match;
	array_sort(&matches->all, by_width, NULL);
	free(tallies);
	free(parts);
}
