/* pieces.c - a treap: a search tree by address that is also a heap by a hash of the nodes' ids, and so has a
 * logarithmic depth in whatever order the pieces come. */
#include "lib/modes/resources/pieces.h"

enum { LOWER, HIGHER };

struct node {
	struct piece piece;
	uint32_t children[2]; /* a free node has the next free one as its lower child */
};

static struct node *node_of(struct pieces *pieces, uint32_t id)
{
	return pool_item(&pieces->nodes, id, sizeof(struct node));
}

static bool goes_above(uint32_t id, uint32_t other)
{
	return hash_mix(id) > hash_mix(other);
}

static uint32_t *link_towards(struct node *node, uintptr_t start)
{
	return &node->children[start > node->piece.start ? HIGHER : LOWER];
}

bool pieces_add(struct pieces *pieces, struct piece piece)
{
	const uint32_t id =
		pieces->first_free ?: pool_take(&pieces->nodes, &pieces->run, sizeof(struct node));

	if (!id)
		return false;

	struct node *added = node_of(pieces, id);
	uint32_t *link = &pieces->root, *ends[] = { &added->children[LOWER], &added->children[HIGHER] };

	pieces->first_free = added->children[LOWER];
	added->piece = piece;
	while (*link && goes_above(*link, id))
		link = link_towards(node_of(pieces, *link), piece.start);
	/* The subtree whose place it takes is split into its two children. */
	for (uint32_t rest = *link; rest;) {
		struct node *node = node_of(pieces, rest);
		uint32_t **end = &ends[node->piece.start > piece.start ? HIGHER : LOWER];

		**end = rest;
		*end = link_towards(node, piece.start);
		rest = **end;
	}
	*ends[LOWER] = *ends[HIGHER] = 0;
	*link = id;
	return true;
}

void pieces_remove(struct pieces *pieces, uintptr_t start)
{
	uint32_t *link = &pieces->root;

	while (node_of(pieces, *link)->piece.start != start)
		link = link_towards(node_of(pieces, *link), start);

	const uint32_t id = *link;
	uint32_t *rests = node_of(pieces, id)->children;

	/* Its two children are merged into its place. */
	while (rests[LOWER] && rests[HIGHER]) {
		uint32_t *top = &rests[goes_above(rests[LOWER], rests[HIGHER]) ? LOWER : HIGHER];

		*link = *top;
		link = link_towards(node_of(pieces, *top), start);
		*top = *link;
	}
	*link = rests[LOWER] ?: rests[HIGHER];
	rests[LOWER] = pieces->first_free;
	pieces->first_free = id;
}

struct piece pieces_below(struct pieces *pieces, uintptr_t address)
{
	const struct node *best = NULL;

	for (uint32_t id = pieces->root; id;) {
		struct node *node = node_of(pieces, id);

		best = node->piece.start < address ? node : best;
		id = *link_towards(node, address);
	}
	return best ? best->piece : (struct piece){ 0 };
}

void pieces_forget(struct pieces *pieces)
{
	pieces->run = (struct pool_run){ 0 };
	pieces->root = pieces->first_free = 0;
}
