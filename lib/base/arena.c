#include "lib/base/arena.h"

#include "lib/base/base.h"
#include "lib/base/pages.h"

#include <string.h>

enum { CHUNK_BYTES = 1 << 20, LARGE_BYTES = CHUNK_BYTES / 8 };

struct chunk {
	_Atomic size_t used;
};

static struct chunk *_Atomic current;

static void *take_from(struct chunk *chunk, size_t size)
{
	size_t used = load_relaxed(&chunk->used), start;

	do {
		start = round_up(used, size < 64 ? 16 : 64);
		if (start + size > CHUNK_BYTES)
			return NULL;
	} while (!atomic_compare_exchange_weak(&chunk->used, &used, start + size));
	return (char *)chunk + start;
}

void *arena_take(size_t size)
{
	if (size > LARGE_BYTES)
		return pages_map(size);
	for (;;) {
		struct chunk *chunk = load_acquire(&current);
		void *memory = chunk ? take_from(chunk, size) : NULL;

		if (memory)
			return memory;
		struct chunk *fresh = pages_map(CHUNK_BYTES);

		if (!fresh)
			return NULL;
		fresh->used = sizeof(*fresh);
		if (!atomic_compare_exchange_strong(&current, &chunk, fresh))
			pages_unmap(fresh, CHUNK_BYTES);
	}
}

char *arena_copy(const char *text, size_t length)
{
	char *copy = arena_take(length + 1);

	return copy ? memcpy(copy, text, length) : NULL;
}
