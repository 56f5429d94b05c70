/* stack_cache.c - fills and empties the stack cache. The look-ups are inline, in stack_cache.h. A signal
 * handler may longjmp() out at any point, so nothing leads to an entry before that is whole. */
#include "lib/unwind/stack_cache.h"

#include "lib/unwind/walk.h"

#include <string.h>

enum {
	MAX_CHECKS = 512,
	HEAD_UNITS = sizeof(struct stack_cache_entry) / sizeof(struct stack_cache_unit),
	GROUP_UNITS = sizeof(struct check_group) / sizeof(struct stack_cache_unit),
	HITS_PER_MISS = 3, /* the least at which the cache pays */
	MOST_DEBT = 16384, /* in hits, which lets it learn a loop of a few thousand stacks */
};

_Static_assert(sizeof(struct stack_cache_entry) % sizeof(struct stack_cache_unit) == 0,
	       "entries are whole units");

void stack_cache_forget(struct stack_cache *cache)
{
	cache->last = 0;
	if (cache->used)
		memset(cache->sets, 0, sizeof(cache->sets));
	atomic_signal_fence(memory_order_release);
	cache->used = 0;
}

enum stack_cache_advice stack_cache_note_miss(struct stack_cache *cache, uint64_t key, uint64_t hash)
{
	const uint64_t both = (key + hash) * GOLDEN_RATIO;
	uint16_t *missed = &cache->missed[both >> (64 - STACK_CACHE_SET_BITS)];
	const bool is_second = *missed == stack_cache_tag(both);

	*missed = is_second ? 0 : stack_cache_tag(both);
	cache->debt = (uint32_t)at_least_zero((int64_t)cache->debt - cache->hits) + HITS_PER_MISS;
	cache->hits = 0;
	cache->last = 0;
	if (cache->debt > MOST_DEBT) {
		cache->debt = 0;
		return STACK_CACHE_REST;
	}
	return is_second ? STACK_CACHE_STORE : STACK_CACHE_GO_ON;
}

void stack_cache_store(struct stack_cache *cache, uint64_t key, const struct path *path, struct position at,
		       uintptr_t limit, const struct check *checks, size_t count)
{
	const size_t groups = round_up(count, STACK_CACHE_GROUP) / STACK_CACHE_GROUP;
	const uint32_t index = cache->used ?: HEAD_UNITS,
		       end = index + HEAD_UNITS + (uint32_t)groups * GROUP_UNITS;

	if (count > MAX_CHECKS)
		return;
	if (end >= STACK_CACHE_UNITS) {
		stack_cache_forget(cache);
		return;
	}

	struct stack_cache_entry *entry = stack_cache_entry(cache, (uint16_t)index);

	/* The innermost checks come first, as they fail most often. The padding repeats the outermost. */
	for (size_t i = 0; i < groups * STACK_CACHE_GROUP; i++) {
		const struct check *check = &checks[i < count ? count - 1 - i : 0];
		const uintptr_t slot = (uintptr_t)check->slot;
		struct check_group *group = &entry->groups[i / STACK_CACHE_GROUP];

		if (slot < at.sp || slot + sizeof(slot) > limit || slot - at.sp > UINT32_MAX)
			return;
		group->offsets[i % STACK_CACHE_GROUP] = (uint32_t)(slot - at.sp);
		group->values[i % STACK_CACHE_GROUP] = check->value;
	}
	*entry = (struct stack_cache_entry){ at, (uint16_t)groups, .path = *path };
	cache->used = end;
	atomic_signal_fence(memory_order_release);

	struct stack_cache_way *set = stack_cache_set(cache, key);

	set[1] = set[0];
	set[0] = (struct stack_cache_way){ stack_cache_tag(key), (uint16_t)index };
	cache->last = (uint16_t)index;
}
