/* pool.c - reserves ranges of ids, and takes the chunks behind them from the arena. */
#include "lib/base/pool.h"

#include "lib/base/arena.h"

enum { RUN_ITEMS = 32 };

static bool provide_later_chunks(struct pool *pool)
{
	char *_Atomic *table = load_acquire(&pool->later_chunks);
	char *_Atomic *none = NULL;

	if (!table && (table = arena_take_sparse(POOL_CHUNKS * sizeof(*table))))
		atomic_compare_exchange_strong(&pool->later_chunks, &none, table);
	return table;
}

static bool provide_chunk(struct pool *pool, uint32_t id, size_t item_size)
{
	if (id >> POOL_CHUNK_BITS >= POOL_FIRST_CHUNKS && !provide_later_chunks(pool))
		return false;

	char *_Atomic *slot = pool_chunk_slot(pool, id);
	char *none = NULL;

	if (load_acquire(slot))
		return true;

	/* Most pools stay small, so the first chunk is sparse. If two threads race here, one chunk is
	 * wasted. */
	char *chunk = (id ? arena_take : arena_take_sparse)(POOL_CHUNK_ITEMS * item_size);

	if (chunk)
		atomic_compare_exchange_strong(slot, &none, chunk);
	return chunk;
}

bool pool_reserve(struct pool *pool, struct pool_run *run, size_t item_size)
{
	uint32_t first = load_relaxed(&pool->taken);

	do {
		if (first == 1U << POOL_ID_BITS || !provide_chunk(pool, first, item_size))
			return false;
	} while (!atomic_compare_exchange_weak(&pool->taken, &first, first + RUN_ITEMS));
	*run = (struct pool_run){ .next = first ? first : 1, .end = first + RUN_ITEMS };
	return true;
}
