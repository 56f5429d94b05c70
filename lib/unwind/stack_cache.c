/* stack_cache.c - fills and empties the stack cache. The look-ups are inline, in stack_cache.h. */
#include "lib/unwind/stack_cache.h"

enum { MAX_CHECKS = 512 };

void stack_cache_forget(struct stack_cache *cache)
{
	cache->salt += GOLDEN_RATIO; /* no key matches any more */
	cache->used = 0;
}

void stack_cache_store(struct stack_cache *cache, struct stack_cache_entry *cached, const struct path *path,
		       struct position at, uintptr_t limit, const struct check *checks, size_t count)
{
	size_t padded = round_up(count, STACK_CACHE_GROUP);
	uint64_t *word = &cache->words[cache->used];

	if (count > MAX_CHECKS)
		return;
	if (cache->used + 3 + padded > STACK_CACHE_WORDS) {
		stack_cache_forget(cache);
		return;
	}
	*word++ = at.sp;
	*word++ = at.pc;
	*word++ = at.fp;

	/* The innermost checks come first, as they fail most often. The padding repeats the outermost. */
	for (size_t i = 0; i < padded; i++) {
		const struct check *check = &checks[i < count ? count - 1 - i : 0];
		uintptr_t slot = (uintptr_t)check->slot, index = (slot - at.sp) / sizeof(slot);

		if (slot < at.sp || slot + sizeof(slot) > limit || (slot - at.sp) % sizeof(slot) ||
		    index > UINT16_MAX)
			return;
		*word++ = check->value << 16 | index;
	}
	cached->path = *path;
	cached->first = (uint16_t)cache->used;
	cached->end = (uint16_t)(word - cache->words);
	cached->confidence = STACK_CACHE_CONFIDENCE;
	cache->used = cached->end;
}
