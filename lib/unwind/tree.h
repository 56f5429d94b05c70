/* tree.h - gives each distinct call stack one small integer.
 * One thread appends to a tree; any thread may read the nodes that it has published, at any time.
 * Nodes never move and are never freed. Signal-safe, but not re-entrant for one tree. */
#ifndef LIB_UNWIND_TREE_H
#define LIB_UNWIND_TREE_H

#include "lib/base/pool.h"

struct node {
	uint32_t site; /* for a root, its labels */
	_Atomic uint32_t first_child;
	uint32_t next_sibling;
	_Atomic uint32_t record; /* the profiler's; 0 for a node without values */
};

/* A node and the hash of the path to it. Slots are chosen by that hash and not by the parent's id, so that
 * the look-ups for one stack do not wait for one another's cache misses. */
struct path {
	uint32_t node, hash;
};

struct tree_slot {
	uint32_t parent, site;
	struct path path;
};

/* Starts as zeros. */
struct tree {
	struct tree_slot *slots;
	uint32_t mask, shift, used;
	_Atomic uint32_t first_root;
	struct pool_run run;
};

extern HIDDEN struct pool tree_nodes;

INLINE struct node *tree_node(uint32_t id)
{
	return pool_item(&tree_nodes, id, sizeof(struct node));
}

uint32_t tree_add(struct tree *tree, uint32_t parent, uint32_t site, uint32_t hash);

/* Both return node 0 when there is no memory. `parent` must not be that node. */
struct path tree_root(struct tree *tree, uint32_t labels);

INLINE struct path tree_child(struct tree *tree, struct path parent, uint32_t site)
{
	uint32_t hash = ((parent.hash << 15 | parent.hash >> 17) + site) * (uint32_t)(GOLDEN_RATIO >> 32);

	for (uint32_t i = hash >> tree->shift;; i = (i + 1) & tree->mask) {
		const struct tree_slot *slot = &tree->slots[i];

		if (likely(slot->parent == parent.node && slot->site == site))
			return (struct path){ slot->path.node, hash };
		if (!slot->site)
			return (struct path){ tree_add(tree, parent.node, site, hash), hash };
	}
}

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
