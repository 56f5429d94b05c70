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

/* What is left of a chunk is one word: the next address above these bits, and the number of bytes in them,
 * both in units. A new chunk can thus be offered before it is touched. Otherwise each thread that found the
 * old one empty would have the kernel clear a huge page, and all but one of them for nothing. */
enum { UNIT = 16, LEFT_BITS = 18 };

_Static_assert(CHUNK_BYTES / UNIT < 1 << LEFT_BITS, "a whole chunk can be left");

static _Atomic uint64_t dense, sparse;
static _Atomic unsigned sparse_chunks;

static uint64_t rest_between(uintptr_t next, uintptr_t end)
{
	return next / UNIT << LEFT_BITS | (end - next) / UNIT;
}

static void *take(_Atomic uint64_t *current, size_t size)
{
	if (size > LARGE_BYTES)
		return pages_map(size);
	for (uint64_t rest = load_acquire(current);;) {
		const uintptr_t next = (rest >> LEFT_BITS) * UNIT,
				end = next + rest % (1U << LEFT_BITS) * UNIT,
				start = round_up(next, size < 64 ? UNIT : 64),
				after = round_up(start + size, UNIT);

		if (rest && after <= end) {
			if (atomic_compare_exchange_weak(current, &rest, rest_between(after, end)))
				return (void *)start;
			continue;
		}

		/* A small profile should not pay for a huge page, nor take many addresses. */
		const size_t bytes = !rest || (current == &sparse && ++sparse_chunks < SMALL_SPARSE_CHUNKS)
					     ? FIRST_CHUNK_BYTES
					     : CHUNK_BYTES;
		const bool is_dense = rest && current == &dense;
		char *fresh = is_dense ? pages_map_dense(bytes) : pages_map_sparse(bytes);

		if (!fresh)
			return NULL;
		if (atomic_compare_exchange_strong(
			    current, &rest,
			    rest_between(round_up((uintptr_t)fresh + size, UNIT), (uintptr_t)fresh + bytes)))
			return fresh;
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
