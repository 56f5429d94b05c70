#include "analyse/model/dominant.h"

void dominant_init(struct dominant *dominant, const struct view *view)
{
	*dominant = (struct dominant){ view,
				       .nodes = allocate(view->tree.nodes.count, sizeof(*dominant->nodes)) };
}

void dominant_free(struct dominant *dominant)
{
	free(dominant->nodes);
	array_free(&dominant->touched);
}

void dominant_add(struct dominant *dominant, uint32_t node, int64_t value)
{
	uint32_t first = dominant->touched.count;

	dominant->nodes[node].self += value;
	for (; node && !dominant->nodes[node].is_touched;
	     node = dominant->view->tree.nodes.items[node].parent) {
		dominant->nodes[node].is_touched = true;
		*array_push(&dominant->touched) = node;
	}
	for (uint32_t last = dominant->touched.count; first + 1 < last; first++, last--) {
		uint32_t inner = dominant->touched.items[first];

		dominant->touched.items[first] = dominant->touched.items[last - 1];
		dominant->touched.items[last - 1] = inner;
	}
}

uint32_t dominant_take(struct dominant *dominant)
{
	struct dominant_node *nodes = dominant->nodes;
	uint32_t found = 0;

	for (uint32_t i = dominant->touched.count; i--;) {
		uint32_t node = dominant->touched.items[i];
		struct dominant_node *parent = &nodes[dominant->view->tree.nodes.items[node].parent];

		nodes[node].total += nodes[node].self;
		parent->total += nodes[node].total;
		if (!parent->heaviest ||
		    (COMPARE(nodes[parent->heaviest].total, nodes[node].total)
			     ?: view_compare_names(&node, &parent->heaviest, (void *)dominant->view)) < 0)
			parent->heaviest = node;
	}
	while (nodes[found].heaviest && (!found || nodes[nodes[found].heaviest].total > nodes[found].self))
		found = nodes[found].heaviest;
	while (dominant->touched.count)
		nodes[dominant->touched.items[--dominant->touched.count]] = (struct dominant_node){ 0 };
	nodes[0] = (struct dominant_node){ 0 };
	return found;
}
