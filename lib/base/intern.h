/* intern.h - gives equal keys one item, for the library's slow paths.
 * The caller serialises calls of intern(); any thread may use intern_item(). Signal-safe. */
#ifndef LIB_BASE_INTERN_H
#define LIB_BASE_INTERN_H

#include "lib/base/pool.h"

/* An item begins with its key, which is compared byte by byte and so must have no padding. */
struct intern_table {
	struct pool pool;
	struct pool_run run;
	struct intern_index *index;
};

/* Returns the id of the item with this key, or 0 when there is no memory.
 * A new item is zero after its key. */
uint32_t intern(struct intern_table *table, const void *key, size_t key_size, size_t item_size);

/* The same, but returns 0 in place of adding an item. */
uint32_t intern_find(struct intern_table *table, const void *key, size_t key_size, size_t item_size);

INLINE void *intern_item(struct intern_table *table, uint32_t id, size_t item_size)
{
	return pool_item(&table->pool, id, item_size);
}

#endif
