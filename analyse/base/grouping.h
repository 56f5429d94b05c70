/* grouping.h - lists the items of each group, in linear time. */
#ifndef ANALYSE_BASE_GROUPING_H
#define ANALYSE_BASE_GROUPING_H

#include "analyse/base/array.h"

/* The indices of a group's items are order[starts[group]] up to order[starts[group + 1]], and rise. */
struct grouping {
	uint32_t *order, *starts;
};

/* `groups` has each item's group, or NO_INDEX, and is freed. */
struct grouping grouping_make(uint32_t *groups, uint32_t count, uint32_t group_count);
void grouping_free(struct grouping *grouping);

#endif
