#include "analyse/model/tree.h"

/* Most nodes have a few children, which lie near them in memory: scanning those beats hashing. */
enum { SCANNED_CHILDREN = 8 };

void tree_init(struct tree *tree)
{
	*tree = (struct tree){ 0 };
	array_extend(&tree->nodes, 1);
}

void tree_free(struct tree *tree)
{
	array_free(&tree->nodes);
	table_free(&tree->wide);
}

uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t key)
{
	uint32_t fresh = tree->nodes.count, last = 0, next = tree->nodes.items[parent].first_child;

	for (int scanned = 0; next && scanned < SCANNED_CHILDREN; scanned++) {
		if (tree->nodes.items[next].key == key)
			return next;
		last = next;
		next = tree->nodes.items[next].next_sibling;
		if (scanned == SCANNED_CHILDREN - 1) {
			struct tree_link link = { parent, key, fresh };
			uint32_t found = table_intern(&tree->wide, &link, offsetof(struct tree_link, node));

			if (tree->wide.items[found].node != fresh)
				return tree->wide.items[found].node;
		}
	}
	*array_push(&tree->nodes) = (struct node){ .parent = parent, .key = key, .next_sibling = next };
	if (last)
		tree->nodes.items[last].next_sibling = fresh;
	else
		tree->nodes.items[parent].first_child = fresh;
	return fresh;
}

uint32_t *tree_preorder(const struct tree *tree, int (*compare)(const void *, const void *, void *),
			const void *context)
{
	const struct node *nodes = tree->nodes.items;
	uint32_t count = tree->nodes.count, *order = allocate(count, sizeof(*order));
	uint32_t waiting = count - 1; /* the nodes still to visit are a stack at the array's far end */

	for (uint32_t done = 0; done < count; done++) {
		uint32_t node = order[waiting++], children = 0;

		order[done] = node;
		for (uint32_t child = nodes[node].first_child; child; child = nodes[child].next_sibling)
			order[waiting - ++children] = child;
		waiting -= children;
		if (compare)
			sort(order + waiting, children, sizeof(*order), compare, context);
	}
	return order;
}

uint32_t *tree_depths(const struct tree *tree)
{
	uint32_t *depths = allocate(tree->nodes.count, sizeof(*depths));

	for (uint32_t node = 1; node < tree->nodes.count; node++)
		depths[node] = depths[tree->nodes.items[node].parent] + 1;
	return depths;
}
