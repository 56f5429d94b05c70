#include "lib/base/pool.h"

#include "lib/base/pages.h"

enum { RUN_ITEMS = 32 };

static bool provide_chunk(struct pool *pool, uint32_t id, size_t item_size)
{
	char *_Atomic *slot = &pool->chunks[id >> POOL_CHUNK_BITS];
	size_t size = POOL_CHUNK_ITEMS * item_size;
	char *none = NULL;

	if (load_acquire(slot))
		return true;
	char *chunk = pages_map(size);

	if (!chunk)
		return false;
	if (!atomic_compare_exchange_strong(slot, &none, chunk))
		pages_unmap(chunk, size);
	else if (id >= 4 * POOL_CHUNK_ITEMS) /* one call is cheaper than a fault per page */
		pages_expect_full(chunk, size);
	return true;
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
