/* pool.h - items of one size, known by 28-bit ids. They start as zeros, never move and are never freed.
 * Any thread may take ids, from a signal handler too; there is no lock. No item has id 0. */
#ifndef LIB_BASE_POOL_H
#define LIB_BASE_POOL_H

#include "lib/base/base.h"

enum { POOL_ID_BITS = 28, POOL_CHUNK_BITS = 11, POOL_CHUNK_ITEMS = 1 << POOL_CHUNK_BITS };

enum { POOL_FIRST_CHUNKS = 512, POOL_CHUNKS = 1 << (POOL_ID_BITS - POOL_CHUNK_BITS) };

/* A table for all chunks takes a megabyte of addresses, so it is mapped only for the pools that need it. */
struct pool {
	char *_Atomic first_chunks[POOL_FIRST_CHUNKS];
	char *_Atomic *_Atomic later_chunks;
	_Atomic uint32_t taken;
};

/* A range of ids that one writer has reserved, so that its items share no cache line with another
 * writer's. */
struct pool_run {
	uint32_t next, end;
};

INLINE char *_Atomic *pool_chunk_slot(struct pool *pool, uint32_t id)
{
	uint32_t chunk = id >> POOL_CHUNK_BITS;

	return likely(chunk < POOL_FIRST_CHUNKS) ? &pool->first_chunks[chunk]
						 : &load_relaxed(&pool->later_chunks)[chunk];
}

INLINE void *pool_item(struct pool *pool, uint32_t id, size_t item_size)
{
	return load_relaxed(pool_chunk_slot(pool, id)) + (id % POOL_CHUNK_ITEMS) * item_size;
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
