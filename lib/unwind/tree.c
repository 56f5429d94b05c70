#include "lib/unwind/tree.h"

#include "lib/base/arena.h"
#include "lib/base/pages.h"

enum { FIRST_SLOTS = 128 };

struct pool tree_nodes;

static void place(struct tree *tree, const struct tree_slot *slot)
{
	uint32_t i = slot->path.hash >> tree->shift;

	while (tree->slots[i].site)
		i = (i + 1) & tree->mask;
	tree->slots[i] = *slot;
}

static bool grow(struct tree *tree)
{
	struct tree_slot *old = tree->slots;
	size_t old_count = old ? (size_t)tree->mask + 1 : 0, count = old ? 2 * old_count : FIRST_SLOTS;
	struct tree_slot *slots = old ? pages_map(count * sizeof(*old)) : arena_take(count * sizeof(*old));

	if (!slots)
		return false;
	if (old)
		pages_expect_full(slots, count * sizeof(*old));
	tree->slots = slots;
	tree->mask = (uint32_t)count - 1;
	tree->shift = (uint32_t)__builtin_clz(tree->mask);
	for (size_t i = 0; i < old_count; i++)
		if (old[i].site)
			place(tree, &old[i]);
	if (old_count > FIRST_SLOTS)
		pages_unmap(old, old_count * sizeof(*old));
	return true;
}

uint32_t tree_add(struct tree *tree, uint32_t parent, uint32_t site, uint32_t hash)
{
	if (tree->used >= tree->mask / 4 * 3 && !grow(tree))
		return 0;

	uint32_t id = pool_take(&tree_nodes, &tree->run, sizeof(struct node));

	if (!id)
		return 0;

	_Atomic uint32_t *siblings = parent ? &tree_node(parent)->first_child : &tree->first_root;
	struct node *node = tree_node(id);

	node->site = site;
	node->next_sibling = load_relaxed(siblings);
	store_release(siblings, id);
	place(tree, &(struct tree_slot){ parent, site, { id, hash } });
	tree->used++;
	return id;
}

struct path tree_root(struct tree *tree, uint32_t labels)
{
	if (!tree->slots && !grow(tree))
		return (struct path){ 0 };
	return tree_child(tree, (struct path){ 0 }, labels);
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
			while (!(next = tree_node(path[depth])->next_sibling) && depth)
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
