/* stack_cache.h - remembers the stacks that keep coming back, so that they need no walk at all.
 *
 * The kept frames of walk.h help only with what a stack shares with the one just before it. This cache holds
 * whole stacks. An entry has the stack's path, the position from which it was walked, and all its checks. If
 * a later call starts from the same position and every check passes, it has the same stack.
 *
 * Programs run in loops, so the stack before tells more about a stack than its own innermost frames do. The
 * key is therefore a hash of the position and of the last result. A program with few repeats would only pay
 * for the look-ups, so the cache rests while it misses too often. Only walk_from_call() uses it, and walk.h's
 * rules on threads and signals apply. */
#ifndef LIB_UNWIND_STACK_CACHE_H
#define LIB_UNWIND_STACK_CACHE_H

#include "lib/base/arch.h"
#include "lib/unwind/tree.h"

enum { STACK_CACHE_SET_BITS = 9, STACK_CACHE_WAYS = 2, STACK_CACHE_GROUPS = 3072, STACK_CACHE_GROUP = 4 };

struct stack_cache_entry {
	_Alignas(64) uint64_t key;
	struct position at; /* its fp is 0 if the stack does not depend on that */
	struct path path;
	uint32_t first, end; /* in `groups` */
	uint32_t used_at;    /* the cache's `hits` at its last one */
};

/* Checks that are compared with one branch. The offsets count from sp. */
struct check_group {
	uint32_t offsets[STACK_CACHE_GROUP];
	uintptr_t values[STACK_CACHE_GROUP];
};

/* Starts as zeros. */
struct stack_cache {
	uint64_t salt; /* part of every key, so that changing it empties the cache */
	uint32_t hits, misses, hits_at_last_miss;
	uint32_t debt; /* rises with each miss, and falls with each hit */
	uint32_t used; /* groups */
	struct stack_cache_entry sets[1 << STACK_CACHE_SET_BITS][STACK_CACHE_WAYS];
	struct check_group groups[STACK_CACHE_GROUPS];
};

INLINE uint64_t stack_cache_key(const struct stack_cache *cache, struct position at, uint64_t last_hash)
{
	return (at.pc + (at.sp << 24) + cache->salt + last_hash) * GOLDEN_RATIO;
}

INLINE struct stack_cache_entry *stack_cache_set(struct stack_cache *cache, uint64_t key)
{
	return cache->sets[key >> (64 - STACK_CACHE_SET_BITS)];
}

INLINE uintptr_t stack_cache_difference(const struct check_group *group, unsigned i, uintptr_t sp)
{
	return *(const uintptr_t *)(sp + group->offsets[i]) ^ group->values[i];
}

/* Whether `cached` is the calling thread's stack from `at` outwards. */
INLINE bool stack_cache_matches(const struct stack_cache *cache, const struct stack_cache_entry *cached,
				uint64_t key, struct position at)
{
	if (cached->key != key || cached->at.sp != at.sp || cached->at.pc != at.pc ||
	    (cached->at.fp && cached->at.fp != at.fp))
		return false;
	for (const struct check_group *group = &cache->groups[cached->first],
				      *end = &cache->groups[cached->end];
	     group < end; group++)
		if (stack_cache_difference(group, 0, at.sp) | stack_cache_difference(group, 1, at.sp) |
		    stack_cache_difference(group, 2, at.sp) | stack_cache_difference(group, 3, at.sp))
			return false;
	return true;
}

/* Returns the path of the calling thread's stack from `at` outwards, or NULL if the cache lacks it. */
INLINE struct path *stack_cache_find(struct stack_cache *cache, uint64_t key, struct position at)
{
	struct stack_cache_entry *cached = stack_cache_set(cache, key);

	for (const struct stack_cache_entry *end = cached + STACK_CACHE_WAYS; cached < end; cached++) {
		if (stack_cache_matches(cache, cached, key, at)) {
			cached->used_at = ++cache->hits;
			return &cached->path;
		}
	}
	return NULL;
}

enum stack_cache_advice { STACK_CACHE_GO_ON, STACK_CACHE_STORE, STACK_CACHE_REST };

/* Call after a miss. Few are stored, so that a stack which never comes back costs little. */
enum stack_cache_advice stack_cache_note_miss(struct stack_cache *cache);

/* `at.fp` is 0 if the stack does not depend on fp. Nothing is stored if there are too many checks, or if one
 * lies outside the range from `at.sp` to `limit`. When `groups` is full, the whole cache
 * is emptied. */
struct check;
void stack_cache_store(struct stack_cache *cache, uint64_t key, const struct path *path, struct position at,
		       uintptr_t limit, const struct check *checks, size_t count);

void stack_cache_forget(struct stack_cache *cache);

#endif
