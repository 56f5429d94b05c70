/* sort.c - heapsort, and a binary search. */
#include "lib/base/sort.h"

static void sift_down(struct keyed *items, size_t at, size_t count)
{
	struct keyed moved = items[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && items[child + 1].key > items[child].key;
		if (items[child].key <= moved.key)
			break;
		items[at] = items[child];
	}
	items[at] = moved;
}

void sort_by_key(struct keyed *items, size_t count)
{
	for (size_t i = count / 2; i--;)
		sift_down(items, i, count);
	while (count > 1) {
		struct keyed largest = items[0];

		items[0] = items[--count];
		items[count] = largest;
		sift_down(items, 0, count);
	}
}

size_t sort_count_below(const struct keyed *items, size_t count, uintptr_t key)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (items[middle].key < key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}
