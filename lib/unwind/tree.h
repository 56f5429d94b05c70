/* tree.h - gives each distinct call stack one node.
 * One thread appends to a tree; any thread may read the nodes that it has published, at any time.
 * Nodes never move and are never freed. Signal-safe, but not re-entrant for one tree.
 *
 * The writer finds a node by a 64-bit hash of its whole path, so a stack that is known costs one look-up and
 * not one per frame. Two of a million paths share a hash in one run of thirty million. */
#ifndef LIB_UNWIND_TREE_H
#define LIB_UNWIND_TREE_H

#include "lib/base/pool.h"

struct node {
	uint32_t site; /* for a root, its labels */
	_Atomic uint32_t first_child;
	uint32_t next_sibling;
	_Atomic uint32_t record; /* the profiler's; 0 for a node without values */
};

/* The writer's handle on a node. A pointer to one is valid until the next node is added. */
struct path {
	uint64_t hash;
	uint32_t node, record;
};

/* Starts as zeros. */
struct tree {
	struct path *paths;
	uint32_t mask, shift, used;
	_Atomic uint32_t first_root;
	struct pool_run run;
};

extern HIDDEN struct pool tree_nodes;

INLINE struct node *tree_node(uint32_t id)
{
	return pool_item(&tree_nodes, id, sizeof(struct node));
}

/* One to one in either argument, so two paths can meet only by chance. */
INLINE uint64_t tree_hash(uint64_t parent, uint32_t site)
{
	return ((parent ^ parent >> 32) + site) * GOLDEN_RATIO;
}

/* The tree has a root. */
INLINE struct path *tree_find(const struct tree *tree, uint64_t hash)
{
	for (uint32_t i = (uint32_t)(hash >> tree->shift);; i = (i + 1) & tree->mask) {
		struct path *path = &tree->paths[i];

		if (likely(path->hash == hash))
			return path;
		if (!path->node)
			return NULL;
	}
}

/* Both make the node if need be. They return NULL when there is no memory, or no parent. */
struct path *tree_root(struct tree *tree, uint32_t labels);
struct path *tree_child(struct tree *tree, const struct path *parent, uint32_t site);

enum { TREE_MAX_DEPTH = 2056 }; /* writers must stay within this */

/* Visits the nodes in pre-order. There is one at a time, in the thread that holds the turn to dump. */
struct tree_cursor {
	uint32_t *path; /* the ids from a root, at depth 0, down to the node last returned */
	uint32_t depth;
	bool begun;
};

struct tree_cursor tree_cursor_start(const struct tree *tree);
const struct node *tree_cursor_next(struct tree_cursor *cursor);

/* For the child of a fork, whose trees may have been copied in the middle of a change.
 * Nodes that are kept can be read, but new stacks get new nodes. */
void tree_restart(struct tree *tree, bool keep_nodes);

#endif
