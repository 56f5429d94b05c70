/* stack_cache.h - remembers the stacks that keep coming back, so that they need no walk at all.
 *
 * A stack is filed under its two innermost frames, with every word that its walk depended on. If a later call
 * starts from the same position and finds those words unchanged, it is the same stack. In real programs that
 * settles half to four fifths of all allocations. Private to the walk, and under its rules. */
#ifndef LIB_UNWIND_STACK_CACHE_H
#define LIB_UNWIND_STACK_CACHE_H

#include "lib/unwind/walk.h"

enum { STACK_CACHE_BITS = 10, STACK_CACHE_WORDS = 16384, STACK_CACHE_CONFIDENCE = 3, STACK_CACHE_GROUP = 4 };

struct stack_cache_entry {
	uint64_t key;
	struct path path;
	uint16_t first, end; /* in `words`: sp, pc, fp or 0, then the proofs */
	uint16_t confidence; /* 0: only seen once, and without proofs */
};

/* Starts as zeros. A proof is a word's low 48 bits above its index from sp. */
struct stack_cache {
	struct stack_cache_entry entries[1 << STACK_CACHE_BITS];
	uint64_t words[STACK_CACHE_WORDS];
	uint64_t salt;
	uint32_t used;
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

INLINE uint64_t stack_cache_difference(const uintptr_t *stack, uint64_t packed_check)
{
	return stack[(uint16_t)packed_check] << 16 ^ packed_check;
}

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

/* After a walk that had to be made. Returns whether its stack has now been seen twice and should be stored.
 */
INLINE bool stack_cache_note(struct stack_cache_entry *cached, uint64_t key, const struct path *path)
{
	if (cached->key == key && cached->path.hash == path->hash && path->record)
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

/* `at.fp` is 0 if the stack does not depend on it. Only memory from `at.sp` up to `limit` is ever read again.
 */
void stack_cache_store(struct stack_cache *cache, struct stack_cache_entry *cached, const struct path *path,
		       struct position at, uintptr_t limit, const struct check *checks, size_t count);

void stack_cache_forget(struct stack_cache *cache);

#endif
