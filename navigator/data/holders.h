/* holders.h - the functions that allocated the blocks of a heap counter, and for whom they did so. */
#ifndef NAVIGATOR_DATA_HOLDERS_H
#define NAVIGATOR_DATA_HOLDERS_H

#include "navigator/data/slice.h"

/* analyse/transform/clients.h says what a client is. */
struct holder {
	const struct graph_row *row;
	struct cost held[SIDES];
	const struct graph_row *client; /* that of the largest part; NULL if those stacks have none */
	double client_part; /* of `held`, up to 1: in the run or, if it is gone, in the baseline */
};

struct holders {
	ARRAY(struct holder) all; /* the largest first, by the larger of their two sides */
	struct cost held[SIDES];  /* by all of them */
	struct cost kept[SIDES];  /* what HOLDERS_ONLY_LEAKS has left out */
};

enum holders_flag {
	HOLDERS_ONLY_LEAKS = 1, /* leave out the blocks that the runtimes keep on purpose */
	HOLDERS_BY_COUNT = 2,   /* swap the values and the calls of all costs, so that values are blocks */
};

/* The slice must be one of holdings. The caller frees holders->all. */
void holders_find(struct holders *holders, const struct slice *slice, unsigned flags);

#endif
