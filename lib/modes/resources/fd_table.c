/* fd_table.c - makes the chunks of a table as they are needed. */
#include "lib/modes/resources/fd_table.h"

#include "lib/base/arena.h"

bool fd_table_start(struct fd_table *table)
{
	return (table->chunks = arena_take_sparse(sizeof(*table->chunks) << (31 - FD_TABLE_CHUNK_BITS)));
}

void *fd_table_add(struct fd_table *table, int fd, size_t item_size)
{
	if (fd < 0)
		return NULL;

	char *_Atomic *slot = &table->chunks[fd >> FD_TABLE_CHUNK_BITS];
	char *chunk = load_acquire(slot), *fresh;

	if (!chunk && (fresh = arena_take_sparse(FD_TABLE_CHUNK_ITEMS * item_size)))
		atomic_compare_exchange_strong(slot, &chunk, fresh);
	atomic_raise(&table->end, (uint64_t)fd + 1);
	return fd_table_find(table, fd, item_size);
}
