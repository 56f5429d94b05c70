/* stack_cache.h - remembers the stacks that keep coming back, so that they need no walk at all.
 *
 * The kept frames of walk.h help only with what a stack shares with the one just before it. This cache holds
 * whole stacks. An entry has the stack's path, the position from which it was walked, and all its checks. If
 * a later call starts from the same position and every check passes, it has the same stack.
 *
 * Programs run in loops, so the stack before tells more about a stack than its own innermost frames do. Each
 * entry therefore names the one that followed it last, which is loaded ahead and tried first. Failing that,
 * an index leads from a hash of the position and the last stack to two more. A program with few repeats would
 * only pay for the look-ups, so the cache rests while it misses too often.
 *
 * Only walk_from_call() uses the cache, and walk.h's rules on threads and signals apply. */
#ifndef LIB_UNWIND_STACK_CACHE_H
#define LIB_UNWIND_STACK_CACHE_H

#include "lib/base/arch.h"
#include "lib/unwind/tree.h"

enum { STACK_CACHE_SET_BITS = 12, STACK_CACHE_WAYS = 2, STACK_CACHE_UNITS = 1 << 16, STACK_CACHE_GROUP = 4 };

/* Checks that are compared with one branch. The offsets count from sp. */
struct check_group {
	uint32_t offsets[STACK_CACHE_GROUP];
	uintptr_t values[STACK_CACHE_GROUP];
};

/* It is known by the index of its first unit. The one at index 0 has no sp, and so matches no stack. */
struct stack_cache_entry {
	struct position at; /* its fp is 0 if the stack does not depend on that */
	uint16_t group_count, follower;
	struct path path;
	struct check_group groups[];
};

/* Starts as zeros. */
struct stack_cache {
	uint16_t last; /* the entry of the last stack, or 0 */
	uint32_t hits; /* since the last miss */
	uint32_t debt; /* rises with each miss, and falls with each hit */
	uint32_t used; /* units */
	struct stack_cache_way {
		uint16_t tag, entry;
	} sets[1 << STACK_CACHE_SET_BITS][STACK_CACHE_WAYS];
	uint16_t missed[1 << STACK_CACHE_SET_BITS]; /* the tags of stacks that have been seen once */
	_Alignas(64) struct stack_cache_unit {
		uint64_t words[2];
	} units[STACK_CACHE_UNITS];
};

INLINE uint64_t stack_cache_key(struct position at, uint64_t last_hash)
{
	return (at.pc + (at.sp << 24) + last_hash) * GOLDEN_RATIO;
}

INLINE struct stack_cache_way *stack_cache_set(struct stack_cache *cache, uint64_t key)
{
	return cache->sets[key >> (64 - STACK_CACHE_SET_BITS)];
}

INLINE uint16_t stack_cache_tag(uint64_t key)
{
	return (uint16_t)(key >> 32);
}

INLINE struct stack_cache_entry *stack_cache_entry(struct stack_cache *cache, uint16_t index)
{
	return (struct stack_cache_entry *)&cache->units[index];
}

INLINE uintptr_t stack_cache_difference(const struct check_group *group, unsigned i, uintptr_t sp)
{
	return *(const uintptr_t *)(sp + group->offsets[i]) ^ group->values[i];
}

/* Whether `cached` is the calling thread's stack from `at` outwards. */
INLINE bool stack_cache_matches(const struct stack_cache_entry *cached, struct position at)
{
	if (cached->at.sp != at.sp || cached->at.pc != at.pc || (cached->at.fp && cached->at.fp != at.fp))
		return false;
	for (const struct check_group *group = cached->groups, *end = group + cached->group_count;
	     group < end; group++)
		if (stack_cache_difference(group, 0, at.sp) | stack_cache_difference(group, 1, at.sp) |
		    stack_cache_difference(group, 2, at.sp) | stack_cache_difference(group, 3, at.sp))
			return false;
	return true;
}

/* Returns the index of the entry for the calling thread's stack, or 0. `tried` is known not to be it. */
INLINE uint16_t stack_cache_search(struct stack_cache *cache, uint64_t key, struct position at,
				   uint16_t tried)
{
	const struct stack_cache_way *way = stack_cache_set(cache, key);

	for (const struct stack_cache_way *end = way + STACK_CACHE_WAYS; way < end; way++)
		if (way->tag == stack_cache_tag(key) && way->entry != tried &&
		    stack_cache_matches(stack_cache_entry(cache, way->entry), at))
			return way->entry;
	return 0;
}

/* Returns the path of the calling thread's stack from `at` outwards, or NULL if the cache lacks it. */
INLINE struct path *stack_cache_find(struct stack_cache *cache, struct position at, uint64_t last_hash)
{
	struct stack_cache_entry *last = stack_cache_entry(cache, cache->last);
	uint16_t index = last->follower;

	if (unlikely(!stack_cache_matches(stack_cache_entry(cache, index), at))) {
		if (!(index = stack_cache_search(cache, stack_cache_key(at, last_hash), at, index)))
			return NULL;
		last->follower = cache->last ? index : 0;
	}

	struct stack_cache_entry *found = stack_cache_entry(cache, index);
	const char *ahead = (const char *)stack_cache_entry(cache, found->follower);

#pragma GCC unroll 4
	for (size_t line = 0; line < 4; line++)
		__builtin_prefetch(ahead + 64 * line);
	cache->last = index;
	cache->hits++;
	return &found->path;
}

enum stack_cache_advice { STACK_CACHE_GO_ON, STACK_CACHE_STORE, STACK_CACHE_REST };

/* Call after a miss, with the hash of the path that the walk has found. A stack is to be stored when it is
 * missed for the second time. */
enum stack_cache_advice stack_cache_note_miss(struct stack_cache *cache, uint64_t key, uint64_t hash);

/* `at.fp` is 0 if the stack does not depend on fp. Nothing is stored if there are too many checks, or if one
 * lies outside the range from `at.sp` to `limit`. When `units` is full, the whole cache is emptied. */
struct check;
void stack_cache_store(struct stack_cache *cache, uint64_t key, const struct path *path, struct position at,
		       uintptr_t limit, const struct check *checks, size_t count);

void stack_cache_forget(struct stack_cache *cache);

#endif
