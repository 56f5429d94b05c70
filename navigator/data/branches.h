/* branches.h - a call tree that is expanded only as far as a page shows it: downwards or upwards, from the
 * root of the profile or from one function. If the slice has no tree, the branches follow the edges of its
 * graph, and each has the cost of that call in all stacks. */
#ifndef NAVIGATOR_DATA_BRANCHES_H
#define NAVIGATOR_DATA_BRANCHES_H

#include "navigator/data/slice.h"

/* One of the nodes of the view that make up a branch, and how much of its cost belongs to that branch. */
struct branch_node {
	uint32_t node;
	int64_t values[SIDES];
	double width;
};

struct branch {
	const struct graph_row *row;
	uint32_t parent, depth;
	struct cost total[SIDES];
	double width; /* see view_widths() */
	double reach; /* the largest width among it and its later siblings */
	bool is_expanded, is_shown;
	/* branches_expand() sets these three. Upwards, `self` is the cost of the stacks that begin here. */
	struct cost self[SIDES];
	uint32_t first_child, child_count; /* the children are adjacent, and the largest is first */
	ARRAY(struct branch_node) nodes;   /* until it is expanded */
};

/* Branch 0 is the root. Branches move when one is expanded. */
struct branches {
	const struct slice *slice;
	enum direction direction;
	bool is_whole; /* the root is no function */
	ARRAY(struct branch) all;
	uint32_t *slots; /* by function: the branch that was last added for it */
};

/* The root is the function or, for NULL, the whole profile. Of a recursive function it has only the outermost
 * calls. */
void branches_init(struct branches *branches, const struct slice *slice, enum direction direction,
		   const struct graph_row *function);
void branches_free(struct branches *branches);

/* Returns a node of the slice's tree with all of its cost, which includes that of its descendants. */
struct branch_node branches_whole_node(const struct slice *slice, uint32_t node);

void branches_expand(struct branches *branches, uint32_t index);

/* A path, such as "3.17.5", lists the ranks of the branches on the way from the root. branches_follow()
 * returns the branch at its end, or NO_INDEX. branches_path() returns the path of a branch, for free(). */
uint32_t branches_follow(struct branches *branches, const char *path);
char *branches_path(const struct branches *branches, uint32_t index);

/* Says which branches branches_grow() shows. */
struct growth {
	uint32_t top;
	uint32_t skipped;       /* how many of the top's first children to leave out */
	uint32_t most, deepest; /* limits on the number of branches, and on their depth below the top */
	double narrowest;       /* the least width, as a fraction of the top's */
};

/* Expands the top and the widest branches below it, and marks them as shown. */
void branches_grow(struct branches *branches, struct growth growth);

#endif
