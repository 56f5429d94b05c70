/* array.h - growing arrays, and tables that give each distinct key one index.
 * Both start as all zeroes and own their items, which move when they grow.
 * Running out of memory is the one failure that is not returned to the caller: the allocator is libiberty's,
 * which prints a message and exits with status 1. The navigator turns that into an error; see
 * navigator/base/attempt.h. */
#ifndef ANALYSE_BASE_ARRAY_H
#define ANALYSE_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(fixed) (sizeof(fixed) / sizeof((fixed)[0]))
#define NO_INDEX UINT32_MAX

#define ARRAY(type)                       \
	struct {                          \
		typeof(type) *items;      \
		uint32_t count, capacity; \
	}

/* Lengthens the array to at least `wanted` items; the new ones are zero. */
#define array_extend(a, wanted) \
	((a)->items = array_extended((a)->items, sizeof(*(a)->items), &(a)->count, &(a)->capacity, wanted))

/* Appends a zeroed item and returns its address. */
#define array_push(a) (array_extend(a, (size_t)(a)->count + 1), &(a)->items[(a)->count - 1])

/* One past the last item. Nothing, not even 0, may be added to the null pointer of an empty array. */
#define array_end(a) ((a)->count ? (a)->items + (a)->count : (a)->items)

#define array_free(a) free((a)->items)

struct table_index {
	uint32_t *slots; /* an item's index plus one, or 0 */
	size_t size;
};

/* An item's key is its first key_size bytes, which must hold no padding. */
#define TABLE(type)                       \
	struct {                          \
		typeof(type) *items;      \
		uint32_t count, capacity; \
		struct table_index index; \
	}

/* Returns the index of the item with the key of *item, and first appends *item if there is none. */
#define table_intern(t, item, key_size)                                                                      \
	({                                                                                                   \
		uint32_t *slot_ = table_slot(&(t)->index, (t)->items, sizeof(*(t)->items), (t)->count, item, \
					     key_size);                                                      \
		if (!*slot_) {                                                                               \
			*array_push(t) = *(item);                                                            \
			*slot_ = (t)->count;                                                                 \
		}                                                                                            \
		*slot_ - 1;                                                                                  \
	})

/* Like table_intern(), but returns the item's address, which is valid until the table next grows. */
#define table_entry(t, item, key_size)                             \
	({                                                         \
		uint32_t entry_ = table_intern(t, item, key_size); \
		&(t)->items[entry_];                               \
	})

/* Returns the address of the item with this key, or NULL. It adds nothing. */
#define table_find(t, key, key_size) \
	((typeof((t)->items))table_search(&(t)->index, (t)->items, sizeof(*(t)->items), key, key_size))

#define table_free(t) (free((t)->items), free((t)->index.slots))

/* Set during an analysis, so that a library's failed malloc() ends the program too; see out_of_memory.c. */
extern bool lack_of_memory_is_fatal;

/* Returns count zeroed items, for free(). Never NULL. */
void *allocate(size_t count, size_t item_size) __attribute__((returns_nonnull, malloc));

/* qsort_r() that accepts an empty array. */
void sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *, void *),
	  const void *context);

/* Sorts an ARRAY; the further arguments are the last two of sort(). */
#define array_sort(a, ...) sort((a)->items, (a)->count, sizeof(*(a)->items), __VA_ARGS__)

/* For sort(): orders items by their first member, which is a uint64_t. It needs no context. */
int compare_first_uint64(const void *left, const void *right, void *unused);

/* Given items that are sorted by a uint64_t member, returns how many have it at or below the limit. */
#define COUNT_UP_TO(items, count, member, limit) \
	count_up_to(items, count, sizeof(*(items)), offsetof(typeof(*(items)), member), limit)

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

uint64_t hash_bytes(const char *bytes, size_t size);

/* Only the macros above call these. */
uint32_t count_up_to(const void *items, uint32_t count, size_t item_size, size_t offset, uint64_t limit);
void *array_grown(void *items, size_t item_size, uint32_t *capacity, size_t wanted)
	__attribute__((returns_nonnull));
void *table_search(const struct table_index *index, void *items, size_t item_size, const void *key,
		   size_t key_size);
uint32_t *table_slot(struct table_index *index, const void *items, size_t item_size, uint32_t count,
		     const void *key, size_t key_size);

/* This is inline so that array_push() needs no call while there is room. */
static inline void *array_extended(void *items, size_t item_size, uint32_t *count, uint32_t *capacity,
				   size_t wanted)
{
	if (__builtin_expect(!items || wanted > *capacity, 0))
		items = array_grown(items, item_size, capacity, wanted);
	const size_t known = *count;
	if (wanted > known) {
		memset((char *)items + known * item_size, 0, (wanted - known) * item_size);
		*count = (uint32_t)wanted;
	}
	return items;
}

#endif
