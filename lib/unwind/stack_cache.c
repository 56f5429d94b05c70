/* stack_cache.c - fills and empties the stack cache. The look-ups are inline, in stack_cache.h. */
#include "lib/unwind/stack_cache.h"

#include "lib/unwind/walk.h"

enum { MAX_CHECKS = 512, MISSES_PER_STORE = 8 };
enum { HITS_PER_MISS = 2, MOST_DEBT = 8192 }; /* the least at which the cache pays, and how long it may not */

void stack_cache_forget(struct stack_cache *cache)
{
	cache->salt = hash_mix(cache->salt + 1); /* no key matches any more */
	cache->used = 0;
}

enum stack_cache_advice stack_cache_note_miss(struct stack_cache *cache)
{
	const uint32_t hits = cache->hits - cache->hits_at_last_miss;

	cache->hits_at_last_miss = cache->hits;
	cache->debt = (uint32_t)at_least_zero((int64_t)cache->debt - hits) + HITS_PER_MISS;
	if (cache->debt > MOST_DEBT) {
		cache->debt = 0;
		return STACK_CACHE_REST;
	}
	return ++cache->misses % MISSES_PER_STORE ? STACK_CACHE_GO_ON : STACK_CACHE_STORE;
}

void stack_cache_store(struct stack_cache *cache, uint64_t key, const struct path *path, struct position at,
		       uintptr_t limit, const struct check *checks, size_t count)
{
	const uint32_t first = cache->used,
		       end = first + (uint32_t)(round_up(count, STACK_CACHE_GROUP) / STACK_CACHE_GROUP);

	if (count > MAX_CHECKS)
		return;
	if (end > STACK_CACHE_GROUPS) {
		stack_cache_forget(cache);
		return;
	}

	/* The innermost checks come first, as they fail most often. The padding repeats the outermost. */
	for (size_t i = 0; i < round_up(count, STACK_CACHE_GROUP); i++) {
		const struct check *check = &checks[i < count ? count - 1 - i : 0];
		const uintptr_t slot = (uintptr_t)check->slot;
		struct check_group *group = &cache->groups[first + i / STACK_CACHE_GROUP];

		if (slot < at.sp || slot + sizeof(slot) > limit || slot - at.sp > UINT32_MAX)
			return;
		group->offsets[i % STACK_CACHE_GROUP] = (uint32_t)(slot - at.sp);
		group->values[i % STACK_CACHE_GROUP] = check->value;
	}

	struct stack_cache_entry *set = stack_cache_set(cache, key);
	struct stack_cache_entry *oldest = &set[cache->hits - set[1].used_at > cache->hits - set[0].used_at];

	/* A signal handler may longjmp() out of here, so the key comes last. */
	cache->used = end;
	oldest->key = 0;
	atomic_signal_fence(memory_order_release);
	*oldest = (struct stack_cache_entry){ 0, at, *path, first, end, ++cache->hits };
	atomic_signal_fence(memory_order_release);
	oldest->key = key;
}
