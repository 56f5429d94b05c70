/* dominant.h - finds the one stack that stands for some costs, such as those of a thread in one bin.
 * It follows the heaviest child from the root of a view, until a node's own cost is at least as large. */
#ifndef ANALYSE_MODEL_DOMINANT_H
#define ANALYSE_MODEL_DOMINANT_H

#include "analyse/model/view.h"

struct dominant_node {
	int64_t self, total;
	uint32_t heaviest; /* child */
	bool is_touched;
};

/* It borrows the view, whose functions must have their names. */
struct dominant {
	const struct view *view;
	struct dominant_node *nodes;
	ARRAY(uint32_t) touched; /* a parent comes before its children */
};

void dominant_init(struct dominant *dominant, const struct view *view);
void dominant_free(struct dominant *dominant);

/* Adds a cost, which must be above 0, at a node of the view. */
void dominant_add(struct dominant *dominant, uint32_t node, int64_t value);

/* Returns the dominant node of the costs that were added, or 0 if there are none, and forgets them. Equal
 * children are told apart by name, so the order of the costs does not matter. */
uint32_t dominant_take(struct dominant *dominant);

#endif
