/* tree.h - a call tree in one array. Node 0 is the root, and a parent comes before its children.
 * A node's key says what it stands for: a frame in a profile, a function in a view. */
#ifndef ANALYSE_MODEL_TREE_H
#define ANALYSE_MODEL_TREE_H

#include <stdbool.h>

#include "analyse/base/array.h"

struct node {
	uint32_t parent, key;
	uint32_t first_child, next_sibling; /* 0 for none */
};

struct tree_link {
	uint32_t parent, key, node;
};

struct tree {
	ARRAY(struct node) nodes;
	TABLE(struct tree_link) wide; /* finds the later children of nodes that have many */
};

void tree_init(struct tree *tree);
void tree_free(struct tree *tree);

/* Returns the parent's child with this key, which is added if there is none. */
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t key);

/* A walk meets each node twice: it enters it on the way down and leaves it on the way back. A zeroed walk is
 * entering the root. */
struct tree_walk {
	uint32_t node, depth;
	bool leaving;
};

/* Takes one step, and returns false once the walk has left the root. */
static inline bool tree_step(const struct tree *tree, struct tree_walk *walk)
{
	const struct node *node = &tree->nodes.items[walk->node];

	if (!walk->leaving && node->first_child)
		*walk = (struct tree_walk){ node->first_child, walk->depth + 1, false };
	else if (!walk->leaving)
		walk->leaving = true;
	else if (node->next_sibling)
		*walk = (struct tree_walk){ node->next_sibling, walk->depth, false };
	else if (walk->node)
		*walk = (struct tree_walk){ node->parent, walk->depth - 1, true };
	else
		return false;
	return true;
}

/* Returns, for free(), the nodes in pre-order. Unless `compare` is NULL, siblings are sorted by it; it is
 * given pointers to two uint32_t node numbers. */
uint32_t *tree_preorder(const struct tree *tree, int (*compare)(const void *, const void *, void *),
			const void *context);

/* Returns, for free(), the depth of each node. That of the root is 0. */
uint32_t *tree_depths(const struct tree *tree);

#endif
