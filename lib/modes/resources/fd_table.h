/* fd_table.h - an item for each descriptor, found by its number. Items start as zeros and never move. Any
 * thread may call. Signal-safe. */
#ifndef LIB_MODES_RESOURCES_FD_TABLE_H
#define LIB_MODES_RESOURCES_FD_TABLE_H

#include "lib/base/base.h"

enum { FD_TABLE_CHUNK_BITS = 15, FD_TABLE_CHUNK_ITEMS = 1 << FD_TABLE_CHUNK_BITS };

struct fd_table {
	char *_Atomic *chunks;
	_Atomic uint64_t end; /* fd_table_add() has been given only lower numbers */
};

/* Returns false if there is no memory. */
bool fd_table_start(struct fd_table *table);

/* Returns NULL for a negative number, and when there is no memory. */
void *fd_table_add(struct fd_table *table, int fd, size_t item_size);

/* May return NULL if fd_table_add() has not been given this number. */
INLINE void *fd_table_find(const struct fd_table *table, int fd, size_t item_size)
{
	char *chunk = (unsigned)fd < load_relaxed(&table->end)
			      ? load_acquire(&table->chunks[fd >> FD_TABLE_CHUNK_BITS])
			      : NULL;

	return chunk ? chunk + (unsigned)fd % FD_TABLE_CHUNK_ITEMS * item_size : NULL;
}

#endif
