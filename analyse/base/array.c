/* array.c - the code behind the macros of array.h. A table's index is a hash table with linear probing, which
 * is kept at most half full. */
#include "analyse/base/array.h"

#include <string.h>

#include "analyse/base/libiberty.h"

bool lack_of_memory_is_fatal;

void *allocate(size_t count, size_t item_size)
{
	return xcalloc(count, item_size);
}

void sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *, void *),
	  const void *context)
{
	if (count > 1)
		qsort_r(items, count, item_size, compare, (void *)context);
}

int compare_first_uint64(const void *left, const void *right, void *unused)
{
	(void)unused;
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

uint32_t count_up_to(const void *items, uint32_t count, size_t item_size, size_t offset, uint64_t limit)
{
	uint32_t low = 0;

	while (low < count) {
		uint32_t middle = low + (count - low) / 2;

		if (*(const uint64_t *)((const char *)items + middle * item_size + offset) <= limit)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

void *array_grown(void *items, size_t item_size, uint32_t *capacity, size_t wanted)
{
	size_t room = wanted + wanted / 2 + 8;

	if (room >= NO_INDEX)
		xmalloc_failed(room * item_size);
	items = xrealloc(items, room * item_size);
	*capacity = (uint32_t)room;
	return items;
}

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
	return hash ^ hash >> 32;
}

uint64_t hash_bytes(const char *bytes, size_t size)
{
	uint64_t hash = size, word = 0;
	uint32_t half;
	size_t at = 0;

	for (; at + sizeof(word) <= size; at += sizeof(word)) {
		memcpy(&word, bytes + at, sizeof(word));
		hash = mix(hash, word);
	}
	word = 0;
	if (at + sizeof(half) <= size) {
		memcpy(&half, bytes + at, sizeof(half));
		word = half;
		at += sizeof(half);
	}
	while (at < size)
		word = word << 8 | (unsigned char)bytes[at++];
	return mix(hash, word);
}

static inline uint32_t *probe(const struct table_index *index, const char *items, size_t item_size,
			      const char *key, size_t key_size)
{
	for (uint64_t hash = hash_bytes(key, key_size);; hash++) {
		uint32_t *slot = &index->slots[hash & (index->size - 1)];

		if (!*slot || !memcmp(items + (*slot - 1) * item_size, key, key_size))
			return slot;
	}
}

void *table_search(const struct table_index *index, void *items, size_t item_size, const void *key,
		   size_t key_size)
{
	const uint32_t slot = index->size ? *probe(index, items, item_size, key, key_size) : 0;

	return slot ? (char *)items + (slot - 1) * item_size : NULL;
}

__attribute__((flatten)) uint32_t *table_slot(struct table_index *index, const void *items, size_t item_size,
					      uint32_t count, const void *key, size_t key_size)
{
	if (count >= index->size / 2) {
		/* The table stays whole if the allocation fails. */
		const size_t size = index->size ? index->size * 2 : 64;
		uint32_t *slots = allocate(size, sizeof(*slots));

		free(index->slots);
		*index = (struct table_index){ slots, size };
		for (uint32_t i = 0; i < count; i++)
			*probe(index, items, item_size, (const char *)items + i * item_size, key_size) =
				i + 1;
	}
	/* Most keys are one word, and for a constant size the hash and the comparison need no loop or call.
	 */
	return key_size == sizeof(uint64_t) ? probe(index, items, item_size, key, sizeof(uint64_t))
					    : probe(index, items, item_size, key, key_size);
}
