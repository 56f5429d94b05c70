#include "navigator/data/matches.h"

#include <string.h>

static void add_part(struct branch_node *sum, const struct branch_node *part, enum combine combine)
{
	for (enum side side = 0; side < SIDES; side++)
		sum->values[side] = combined(combine, sum->values[side], part->values[side]);
	sum->width += part->width;
}

/* Finds, during a walk of the view's tree, how much of a branch passes through each node. */
struct passage {
	const struct slice *slice;
	bool is_upwards;
	TABLE(struct branch_node) starts; /* the branch's own nodes */
	bool *is_start;                   /* by node */
	ARRAY(struct branch_node) parts;  /* by depth; a node that is not on the branch's way has no width */
};

static struct passage open_passage(const struct branches *branches, uint32_t top)
{
	const struct slice *slice = branches->slice;
	const struct branch *branch = &branches->all.items[top];
	/* The root of the whole profile has all stacks, in either direction. */
	struct passage passage = { slice, branches->direction == TO_CALLERS && (top || !branches->is_whole),
				   .is_start = allocate(slice->view.tree.nodes.count, sizeof(bool)) };
	for (uint32_t i = 0; i < branch->nodes.count; i++) {
		const struct branch_node key = { .node = branch->nodes.items[i].node };
		add_part(table_entry(&passage.starts, &key, sizeof key.node), &branch->nodes.items[i],
			 slice->view.counter.combine);
		passage.is_start[key.node] = true;
	}
	return passage;
}

/* Returns the part of the walk's node. Upwards, it is whole only when the node is left. */
static const struct branch_node *take_step(struct passage *passage, struct tree_walk walk)
{
	array_extend(&passage->parts, (size_t)walk.depth + 1);
	struct branch_node *part = &passage->parts.items[walk.depth];
	if (walk.leaving) {
		if (passage->is_upwards && walk.depth)
			add_part(part - 1, part, passage->slice->view.counter.combine);
	} else if (!passage->is_upwards && walk.depth && part[-1].width > 0) {
		*part = branches_whole_node(passage->slice, walk.node);
	} else {
		const struct branch_node *start =
			passage->is_start[walk.node]
				? table_find(&passage->starts, &walk.node, sizeof walk.node)
				: NULL;
		*part = start ? *start : (struct branch_node){ 0 };
	}
	return part;
}

/* A match, and how often it is on the way from the root to the node that the walk is at. */
struct tally {
	struct match match;
	uint32_t open;
};

static void count_step(struct tally *tally, struct tree_walk walk, const struct branch_node *part,
		       enum combine combine)
{
	if (!walk.leaving) {
		tally->open++;
	} else if (!--tally->open) {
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
	struct passage passage = open_passage(branches, top);
	struct tally *tallies = allocate(view->functions.count, sizeof *tallies), any = { 0 };
	for (uint32_t i = 1; i < view->functions.count; i++)
		if (strcasestr(view->functions.items[i].name, text))
			tallies[i].match.row = &branches->slice->graph.rows[i];
	struct tree_walk walk = { 0 };
	do {
		const struct branch_node *part = take_step(&passage, walk);
		struct tally *tally = &tallies[view->tree.nodes.items[walk.node].key];
		if (tally->match.row && (passage.is_upwards || part->width > 0)) {
			count_step(tally, walk, part, view->counter.combine);
			count_step(&any, walk, part, view->counter.combine);
		}
	} while (tree_step(&view->tree, &walk));
	*matches = (struct matches){ .any = any.match };
	for (uint32_t i = 1; i < view->functions.count; i++)
		if (tallies[i].match.width > 0)
			*array_push(&matches->all) = tallies[i].match;
	array_sort(&matches->all, by_width, NULL);
	free(tallies);
	table_free(&passage.starts);
	free(passage.is_start);
	array_free(&passage.parts);
}
