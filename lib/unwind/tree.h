/* tree.h - a call tree, in which each distinct stack has one node.
 *
 * One thread, the writer, adds to a tree. Any thread may read the nodes that it has published, at any time.
 * Nodes never move and are never freed. The functions are signal-safe, but not re-entrant for one tree.
 *
 * The writer finds a node in a hash table, by a 64-bit hash of all the sites from the root down to it. So a
 * stack that is known costs one look-up, and not one per frame. The hashes are trusted: with a million paths,
 * two collide in one run out of thirty million. Most nodes are only ever passed through and have no sibling,
 * so the table may lack a node that is its parent's first child. */
#ifndef LIB_UNWIND_TREE_H
#define LIB_UNWIND_TREE_H

#include "lib/base/pool.h"

/* The second member of each union is for an upward tree. */
struct node {
	uint32_t site; /* for a root, its labels */
	union {
		_Atomic uint32_t first_child;
		uint32_t depth; /* 0 for a root */
	};
	union {
		_Atomic uint32_t next_sibling;
		uint32_t parent;
	};
	_Atomic uint32_t record; /* an id in the profiler's pool; 0 for a node without values */
};

/* An entry of the writer's hash table, which stands for the path from a root to one node. A pointer to one is
 * valid until the next node is added, as the table may then move. */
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
	bool is_upward; /* its nodes lead to their parents, and a cursor finds none of them */
};

extern HIDDEN struct pool tree_nodes;

INLINE struct node *tree_node(uint32_t id)
{
	return pool_item(&tree_nodes, id, sizeof(struct node));
}

/* The hash of a child's path. It is one-to-one in either argument, so two paths collide only by chance. */
INLINE uint64_t tree_hash(uint64_t parent, uint32_t site)
{
	return ((parent ^ parent >> 32) + site) * GOLDEN_RATIO;
}

/* The entry at which the search for `hash` begins. */
INLINE struct path *tree_home(const struct tree *tree, uint64_t hash)
{
	return &tree->paths[hash >> tree->shift];
}

INLINE void tree_prefetch(const struct tree *tree, uint64_t hash)
{
	__builtin_prefetch(tree_home(tree, hash));
}

/* Swaps an entry with the one in its home, so that the next search is quick, and returns its new place. It
 * must not be that of a root. */
struct path *tree_bring_home(struct tree *tree, struct path *path);

/* Returns the path with this hash, or NULL. The tree must have a root already. */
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

/* Both add the node if it is new. They return NULL when there is no memory, and tree_child() also when
 * `parent` is null, so that calls can be chained. */
struct path *tree_root(struct tree *tree, uint32_t labels);
struct path *tree_child(struct tree *tree, const struct path *parent, uint32_t site);

/* Moves `*path`, which is a copy, to its child, and adds the node if it is new. tree_find() need not know the
 * child afterwards, so the last step to a node is for tree_child(). Returns false when there is no memory. */
bool tree_pass_through(struct tree *tree, struct path *path, uint32_t site);

/* Makes `hash`, which is new, another key for the node of `path`, and returns its entry. Returns NULL if
 * `path` is null or there is no memory. The node's record is then missing from the entries that did not make
 * it. */
struct path *tree_alias(struct tree *tree, const struct path *path, uint64_t hash);

enum { TREE_MAX_DEPTH = 2056 }; /* writers must stay within this */

/* Visits the nodes in pre-order. All cursors share one array, so only the holder of the dump lock may use
 * one, and only one at a time. */
struct tree_cursor {
	uint32_t *path; /* the ids from a root, at depth 0, down to the node last returned */
	uint32_t depth;
	bool begun;
};

struct tree_cursor tree_cursor_start(const struct tree *tree);
const struct node *tree_cursor_next(struct tree_cursor *cursor);

/* Empties the hash table in the child of a fork, which may have copied it in the middle of a change. With
 * `keep_nodes` the old nodes can still be read, but every stack from then on gets new ones. */
void tree_restart(struct tree *tree, bool keep_nodes);

#endif
