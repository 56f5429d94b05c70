/* tree.c - adds nodes to a call tree, and visits them. A signal handler may longjmp() out of the writer at
 * any point, so the fences here order the stores in such a way that the table stays usable. */
#include "lib/unwind/tree.h"

#include "lib/base/arena.h"
#include "lib/base/pages.h"

enum { FIRST_PATHS = 128 };

struct pool tree_nodes;

static struct path *insert_path(struct tree *tree, struct path path)
{
	uint32_t i = (uint32_t)(path.hash >> tree->shift);

	while (tree->paths[i].node)
		i = (i + 1) & tree->mask;
	tree->paths[i].record = path.record;
	tree->paths[i].node = path.node;
	atomic_signal_fence(memory_order_release); /* the hash makes the entry visible, so it comes last */
	tree->paths[i].hash = path.hash;
	return &tree->paths[i];
}

static void overwrite_path(struct path *place, struct path path)
{
	place->hash = 0;
	atomic_signal_fence(memory_order_release);
	place->record = path.record;
	place->node = path.node;
	atomic_signal_fence(memory_order_release);
	place->hash = path.hash;
}

/* A longjmp() out of here loses the entry of `path`, whose stack then gets a second node. */
struct path *tree_bring_home(struct tree *tree, struct path *path)
{
	const struct path moved = *path;
	struct path *home = tree_home(tree, moved.hash);

	overwrite_path(path, *home);
	overwrite_path(home, moved);
	return home;
}

static bool grow(struct tree *tree)
{
	struct path *old = tree->paths;
	size_t old_count = old ? (size_t)tree->mask + 1 : 0, count = old ? 2 * old_count : FIRST_PATHS;
	struct path *paths = old ? pages_map_dense(count * sizeof(*old)) : arena_take(count * sizeof(*old));

	if (!paths)
		return false;
	tree->paths = paths;
	atomic_signal_fence(memory_order_release);
	tree->mask = (uint32_t)count - 1;
	atomic_signal_fence(memory_order_release);
	tree->shift = (uint32_t)__builtin_clzll(tree->mask);
	for (size_t i = 0; i < old_count; i++)
		if (old[i].node)
			insert_path(tree, old[i]);
	if (old_count > FIRST_PATHS)
		pages_unmap_dense(old, old_count * sizeof(*old));
	return true;
}

static bool make_room(struct tree *tree)
{
	return (tree->paths && tree->used < tree->mask / 4 * 3) || grow(tree);
}

/* Returns 0 when there is no memory. A first child stays the first. */
static uint32_t add_node(struct tree *tree, uint32_t parent, uint32_t site)
{
	const uint32_t id = pool_take(&tree_nodes, &tree->run, sizeof(struct node));

	if (!id)
		return 0;

	struct node *node = tree_node(id);

	node->site = site;
	if (unlikely(tree->is_upward)) {
		node->parent = parent;
		node->depth = parent ? tree_node(parent)->depth + 1 : 0;
		return id;
	}

	_Atomic uint32_t *link = parent ? &tree_node(parent)->first_child : &tree->first_root;

	if (parent && load_relaxed(link))
		link = &tree_node(load_relaxed(link))->next_sibling;
	store_relaxed(&node->next_sibling, load_relaxed(link));
	store_release(link, id);
	return id;
}

static uint32_t first_child_of(const struct tree *tree, uint32_t parent)
{
	return parent && !tree->is_upward ? load_relaxed(&tree_node(parent)->first_child) : 0;
}

static struct path *find_or_add(struct tree *tree, uint32_t parent, uint32_t site, uint64_t hash)
{
	struct path *path = tree->paths ? tree_find(tree, hash) : NULL;

	if (path)
		return path;
	if (!make_room(tree))
		return NULL;

	const uint32_t first = first_child_of(tree, parent);
	const uint32_t id = first && tree_node(first)->site == site ? first : add_node(tree, parent, site);

	if (!id)
		return NULL;
	tree->used++;
	return insert_path(tree, (struct path){ .hash = hash, .node = id });
}

bool tree_pass_through(struct tree *tree, struct path *path, uint32_t site)
{
	const uint32_t first = first_child_of(tree, path->node);
	const uint64_t hash = tree_hash(path->hash, site);

	if (tree->is_upward || (first && tree_node(first)->site != site)) {
		const struct path *child = find_or_add(tree, path->node, site, hash);

		*path = child ? *child : (struct path){ 0 };
	} else {
		*path = (struct path){ .hash = hash, .node = first ?: add_node(tree, path->node, site) };
	}
	return path->node;
}

struct path *tree_root(struct tree *tree, uint32_t labels)
{
	return find_or_add(tree, 0, labels, hash_mix(labels));
}

struct path *tree_child(struct tree *tree, const struct path *parent, uint32_t site)
{
	return parent ? find_or_add(tree, parent->node, site, tree_hash(parent->hash, site)) : NULL;
}

struct path *tree_alias(struct tree *tree, const struct path *path, uint64_t hash)
{
	struct path alias = path ? (struct path){ hash, path->node, path->record } : (struct path){ 0 };

	if (!path || !make_room(tree))
		return NULL;
	tree->used++;
	return insert_path(tree, alias);
}

struct tree_cursor tree_cursor_start(const struct tree *tree)
{
	static uint32_t path[TREE_MAX_DEPTH];

	path[0] = load_acquire(&tree->first_root);
	return (struct tree_cursor){ .path = path };
}

const struct node *tree_cursor_next(struct tree_cursor *cursor)
{
	uint32_t *path = cursor->path, depth = cursor->depth, next = path[depth];

	if (cursor->begun && next) {
		next = load_acquire(&tree_node(next)->first_child);
		if (next)
			depth++;
		else
			while (!(next = load_acquire(&tree_node(path[depth])->next_sibling)) && depth)
				depth--;
	}
	cursor->begun = true;
	cursor->depth = depth;
	path[depth] = next;
	return next ? tree_node(next) : NULL;
}

void tree_restart(struct tree *tree, bool keep_nodes)
{
	*tree = (struct tree){ .first_root = keep_nodes ? load_relaxed(&tree->first_root) : 0 };
}
