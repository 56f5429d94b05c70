/* arena.h - memory that is kept for the life of the process.
 * Any thread may call, from a signal handler too; there is no lock. */
#ifndef LIB_BASE_ARENA_H
#define LIB_BASE_ARENA_H

#include <stddef.h>

/* Returns zeroed memory, or NULL. It is aligned to 16 bytes, and from 64 bytes on to a cache line. */
void *arena_take(size_t size);

/* Like arena_take(), for memory of which little will be touched. It is never backed by the arena's huge
 * pages. */
void *arena_take_sparse(size_t size);

/* Returns a terminated copy of `length` bytes, or NULL. */
char *arena_copy(const char *text, size_t length);

#endif
