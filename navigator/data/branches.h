/* branches.h - a call tree that is worked out only as far as a page shows it: downwards or upwards, of the
 * whole profile or of one function. A slice without a tree gives branches along its ranking's edges, whose
 * costs are those of each call over all stacks. */
#ifndef NAVIGATOR_DATA_BRANCHES_H
#define NAVIGATOR_DATA_BRANCHES_H

#include "navigator/data/slice.h"

/* A node of the slice's tree, and how much of its cost belongs to a branch. */
struct member {
	uint32_t node;
	struct weight weight;
};

struct branch {
	const struct row *row;
	uint32_t parent, depth;
	struct weight total;
	int64_t reach; /* the largest width among it and its later siblings */
	bool is_expanded, is_shown;
	/* Expanding sets these three. Upwards, `self` is the cost of the stacks that begin here. */
	struct weight self;
	uint32_t first_child, child_count; /* adjacent, and the largest first */
	ARRAY(struct member) members;
};

/* Branch 0 is the root. Branches move when one is expanded. */
struct branches {
	const struct slice *slice;
	enum direction direction;
	bool is_whole; /* the root is no function */
	ARRAY(struct branch) all;
	uint32_t *slots; /* by row, during an expansion: its branch */
};

/* The function may be NULL. Under recursion, only its outermost calls are the root. */
void branches_init(struct branches *branches, const struct slice *slice, enum direction direction,
		   const struct row *function);
void branches_free(struct branches *branches);

void branches_expand(struct branches *branches, uint32_t index);

/* A path leads from the root through the branches with these ranks: "3.17.5". The first returns where one
 * ends, or NO_INDEX; the second returns that of a branch, for free(). */
uint32_t branches_follow(struct branches *branches, const char *path);
char *branches_path(const struct branches *branches, uint32_t index);

struct growth {
	uint32_t top;
	uint32_t skipped; /* so many of the top's children are left out */
	uint32_t most, deepest;
	double narrowest; /* as a part of the top's width */
};

/* Expands the top and the widest branches below it, and marks them as shown. */
void branches_grow(struct branches *branches, struct growth growth);

#endif
