/* pool.h - items of one size, known by 28-bit ids. They start as zeros, never move and are never freed.
 * Any thread may take ids, from a signal handler too; there is no lock. No item has id 0. */
#ifndef LIB_BASE_POOL_H
#define LIB_BASE_POOL_H

#include "lib/base/base.h"

enum { POOL_ID_BITS = 28, POOL_CHUNK_BITS = 11, POOL_CHUNK_ITEMS = 1 << POOL_CHUNK_BITS };

struct pool {
	char *_Atomic chunks[1 << (POOL_ID_BITS - POOL_CHUNK_BITS)];
	_Atomic uint32_t taken;
};

/* A range of ids that one writer has reserved, so that its items share no cache line with another
 * writer's. */
struct pool_run {
	uint32_t next, end;
};

INLINE void *pool_item(struct pool *pool, uint32_t id, size_t item_size)
{
	return load_relaxed(&pool->chunks[id >> POOL_CHUNK_BITS]) + (id % POOL_CHUNK_ITEMS) * item_size;
}

/* The slow path of pool_take(): gives `run` a new range. Returns false when there is no memory. */
bool pool_reserve(struct pool *pool, struct pool_run *run, size_t item_size);

/* Returns a new id, or 0 when there is no memory. */
INLINE uint32_t pool_take(struct pool *pool, struct pool_run *run, size_t item_size)
{
	if (unlikely(run->next == run->end) && !pool_reserve(pool, run, item_size))
		return 0;
	return run->next++;
}

#endif
