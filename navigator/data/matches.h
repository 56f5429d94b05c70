/* matches.h - the functions whose names hold a text, and how much of one branch passes through them. */
#ifndef NAVIGATOR_DATA_MATCHES_H
#define NAVIGATOR_DATA_MATCHES_H

#include "navigator/data/branches.h"

/* Each stack counts once, however many matching frames it has. */
struct match {
	const struct graph_row *row;
	struct cost total[SIDES];
	double width; /* as that of a branch */
};

struct matches {
	ARRAY(struct match) all; /* the widest first */
	struct match any;        /* the stacks that have any of them; its row is NULL */
};

/* Searches the branch `top` and all that lies beyond it, ignoring ASCII case. The branch must not be expanded
 * yet, and its slice must have a tree. The caller frees matches->all. */
void matches_find(struct matches *matches, const struct branches *branches, uint32_t top, const char *text);

#endif
