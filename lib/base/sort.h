/* sort.h - sorts without the malloc() of qsort(). Signal-safe. */
#ifndef LIB_BASE_SORT_H
#define LIB_BASE_SORT_H

#include "lib/base/base.h"

struct keyed {
	uintptr_t key, value;
};

void sort_by_key(struct keyed *items, size_t count);

/* How many of the sorted items have a key below `key`. */
size_t sort_count_below(const struct keyed *items, size_t count, uintptr_t key);

#endif
