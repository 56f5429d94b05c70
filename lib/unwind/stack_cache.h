/* stack_cache.h - remembers the stacks that keep coming back, so that they need no walk at all.
 *
 * A stack is filed under its two innermost frames, with every word that its walk depended on. If a later call
 * starts from the same position and finds those words unchanged, it is the same stack. In real programs that
 * settles half to four fifths of all allocations. Private to the walk, and under its rules. */
#ifndef LIB_UNWIND_STACK_CACHE_H
#define LIB_UNWIND_STACK_CACHE_H

#include "lib/unwind/walk.h"

enum { RECALL_BITS = 10, RECALL_WORDS = 16384, RECALL_CONFIDENCE = 3, RECALL_GROUP = 4 };

struct memory {
	uint64_t key;
	struct path path;
	uint16_t first, end; /* in `words`: sp, pc, fp or 0, then the proofs */
	uint16_t confidence; /* 0: only seen once, and without proofs */
};

/* Starts as zeros. A proof is a word's low 48 bits above its index from sp. */
struct recall {
	struct memory memories[1 << RECALL_BITS];
	uint64_t words[RECALL_WORDS];
	uint64_t salt;
	uint32_t used;
};

INLINE uint64_t recall_key(const struct recall *recall, struct position at, uintptr_t callers_pc)
{
	uint64_t key = (at.pc + (at.sp << 24) + recall->salt) * GOLDEN_RATIO;

	return (key ^ key >> 32 ^ callers_pc) * GOLDEN_RATIO;
}

INLINE struct memory *recall_memory(struct recall *recall, uint64_t key)
{
	return &recall->memories[key >> (64 - RECALL_BITS)];
}

INLINE uint64_t recall_difference(const uintptr_t *stack, uint64_t proof)
{
	return stack[(uint16_t)proof] << 16 ^ proof;
}

INLINE bool recall_holds(const struct recall *recall, struct memory *memory, uint64_t key, struct position at)
{
	const uint64_t *word = &recall->words[memory->first], *end = &recall->words[memory->end];
	const uintptr_t *stack = (const uintptr_t *)at.sp;

	if (memory->key != key || !memory->confidence || word[0] != at.sp || word[1] != at.pc ||
	    (word[2] && word[2] != at.fp))
		return false;
	for (word += 3; word < end; word += RECALL_GROUP)
		if ((recall_difference(stack, word[0]) | recall_difference(stack, word[1]) |
		     recall_difference(stack, word[2]) | recall_difference(stack, word[3])) >>
		    16)
			return false;
	memory->confidence = RECALL_CONFIDENCE;
	return true;
}

/* After a walk that had to be made. Returns whether its stack has now been seen twice and should be stored.
 */
INLINE bool recall_note(struct memory *memory, uint64_t key, const struct path *path)
{
	if (memory->key == key && memory->path.hash == path->hash && path->record)
		return true;
	if (memory->confidence > 1) {
		memory->confidence--;
	} else {
		memory->key = key;
		memory->path.hash = path->hash;
		memory->confidence = 0;
	}
	return false;
}

/* `at.fp` is 0 if the stack does not depend on it. Only memory from `at.sp` up to `limit` is ever read again.
 */
void recall_store(struct recall *recall, struct memory *memory, const struct path *path, struct position at,
		  uintptr_t limit, const struct check *checks, size_t count);

void recall_forget(struct recall *recall);

#endif
