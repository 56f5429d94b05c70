/* arena.c - hands out memory from large chunks by advancing a counter. */
#include "lib/base/arena.h"

#include "lib/base/base.h"
#include "lib/base/pages.h"

#include <string.h>

enum {
	FIRST_CHUNK_BYTES = 512 << 10,
	CHUNK_BYTES = PAGES_HUGE,
	LARGE_BYTES = 256 << 10,
	SMALL_SPARSE_CHUNKS = 3
};

struct chunk {
	_Atomic size_t used;
	size_t size;
};

static struct chunk *_Atomic dense, *_Atomic sparse;
static _Atomic unsigned sparse_chunks;

static void *take_from(struct chunk *chunk, size_t size)
{
	size_t used = load_relaxed(&chunk->used), start;

	do {
		start = round_up(used, size < 64 ? 16 : 64);
		if (start + size > chunk->size)
			return NULL;
	} while (!atomic_compare_exchange_weak(&chunk->used, &used, start + size));
	return (char *)chunk + start;
}

static void *take(struct chunk *_Atomic *current, size_t size)
{
	if (size > LARGE_BYTES)
		return pages_map(size);
	for (;;) {
		struct chunk *chunk = load_acquire(current);
		void *memory = chunk ? take_from(chunk, size) : NULL;

		if (memory)
			return memory;

		/* A small profile should not pay for a huge page, nor take many addresses. */
		size_t bytes = !chunk || (current == &sparse && ++sparse_chunks < SMALL_SPARSE_CHUNKS)
				       ? FIRST_CHUNK_BYTES
				       : CHUNK_BYTES;
		bool is_dense = chunk && current == &dense;
		struct chunk *fresh = is_dense ? pages_map_dense(bytes) : pages_map_sparse(bytes);

		if (!fresh)
			return NULL;
		fresh->used = sizeof(*fresh);
		fresh->size = bytes;
		if (!atomic_compare_exchange_strong(current, &chunk, fresh))
			(is_dense ? pages_unmap_dense : pages_unmap)(fresh, bytes);
	}
}

void *arena_take(size_t size)
{
	return take(&dense, size);
}

void *arena_take_sparse(size_t size)
{
	return take(&sparse, size);
}

char *arena_copy(const char *text, size_t length)
{
	char *copy = arena_take(length + 1);

	return copy ? memcpy(copy, text, length) : NULL;
}
