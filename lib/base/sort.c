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

/* The loop has no branch to mispredict. */
size_t sort_count_below(const struct keyed *items, size_t count, uintptr_t key)
{
	size_t low = 0;

	for (size_t left = count; left > 1; left -= left / 2)
		low += items[low + left / 2 - 1].key < key ? left / 2 : 0;
	return low + (count && items[low].key < key);
}
