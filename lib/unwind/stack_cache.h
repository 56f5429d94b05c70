/* stack_cache.h - remembers the stacks that keep coming back, so that they need no walk at all.
 *
 * The kept frames of walk.h help only with what a stack shares with the one just before it. This cache holds
 * whole stacks. An entry has the stack's path, the position from which it was walked, and all its checks. If
 * a later call starts from the same position and every check passes, it has the same stack. In real programs
 * that is true of half to four fifths of all allocations.
 *
 * The table is direct-mapped, by a hash of sp and the two innermost code addresses. A stack is stored when it
 * is walked for the second time. Only walk_from_call() uses the cache, and walk.h's rules on threads and
 * signals apply. */
#ifndef LIB_UNWIND_STACK_CACHE_H
#define LIB_UNWIND_STACK_CACHE_H

#include "lib/unwind/walk.h"

enum { STACK_CACHE_BITS = 10, STACK_CACHE_WORDS = 16384, STACK_CACHE_CONFIDENCE = 3, STACK_CACHE_GROUP = 4 };

/* A hit sets `confidence` to STACK_CACHE_CONFIDENCE. Each other stack that maps to the entry lowers it, and
 * takes the entry over once it is down to 1. */
struct stack_cache_entry {
	uint64_t key;
	struct path path;
	uint16_t first, end; /* in `words`: sp, pc, fp or 0, then the packed checks */
	uint16_t confidence; /* 0: the stack has been seen once, and has no words yet */
};

/* Starts as zeros. A packed check has the low 48 bits of the expected value in its high bits, and in its low
 * 16 bits the slot's distance from sp, in words. An entry's checks are padded to whole groups of
 * STACK_CACHE_GROUP, which are compared with one branch. */
struct stack_cache {
	struct stack_cache_entry entries[1 << STACK_CACHE_BITS];
	uint64_t words[STACK_CACHE_WORDS];
	uint64_t salt; /* part of every key, so that changing it empties the cache */
	uint32_t used; /* words */
};

INLINE uint64_t stack_cache_key(const struct stack_cache *cache, struct position at, uintptr_t callers_pc)
{
	uint64_t key = (at.pc + (at.sp << 24) + cache->salt) * GOLDEN_RATIO;

	return (key ^ key >> 32 ^ callers_pc) * GOLDEN_RATIO;
}

INLINE struct stack_cache_entry *stack_cache_entry(struct stack_cache *cache, uint64_t key)
{
	return &cache->entries[key >> (64 - STACK_CACHE_BITS)];
}

/* The check passes if the result is zero above its low 16 bits. */
INLINE uint64_t stack_cache_difference(const uintptr_t *stack, uint64_t packed_check)
{
	return stack[(uint16_t)packed_check] << 16 ^ packed_check;
}

/* Whether `cached` is the calling thread's stack from `at` outwards. */
INLINE bool stack_cache_matches(const struct stack_cache *cache, struct stack_cache_entry *cached,
				uint64_t key, struct position at)
{
	const uint64_t *word = &cache->words[cached->first], *end = &cache->words[cached->end];
	const uintptr_t *stack = (const uintptr_t *)at.sp;

	if (cached->key != key || !cached->confidence || word[0] != at.sp || word[1] != at.pc ||
	    (word[2] && word[2] != at.fp))
		return false;
	for (word += 3; word < end; word += STACK_CACHE_GROUP)
		if ((stack_cache_difference(stack, word[0]) | stack_cache_difference(stack, word[1]) |
		     stack_cache_difference(stack, word[2]) | stack_cache_difference(stack, word[3])) >>
		    16)
			return false;
	cached->confidence = STACK_CACHE_CONFIDENCE;
	return true;
}

/* Call after a miss, with the result of the walk. Returns whether that stack has been seen twice and should
 * be stored. */
INLINE bool stack_cache_note(struct stack_cache_entry *cached, uint64_t key, const struct path *path)
{
	if (cached->key == key && cached->path.hash == path->hash)
		return true;
	if (cached->confidence > 1) {
		cached->confidence--;
	} else {
		cached->key = key;
		cached->path.hash = path->hash;
		cached->confidence = 0;
	}
	return false;
}

/* Fills `cached`. `at.fp` is 0 if the stack does not depend on fp. Nothing is stored if there are too many
 * checks, or if one lies outside the range from `at.sp` to `limit` or cannot be packed. When `words` is full,
 * the whole cache is emptied. */
void stack_cache_store(struct stack_cache *cache, struct stack_cache_entry *cached, const struct path *path,
		       struct position at, uintptr_t limit, const struct check *checks, size_t count);

void stack_cache_forget(struct stack_cache *cache);

#endif
