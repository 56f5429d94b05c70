#include "lib/unwind/stack_cache.h"

enum { MAX_PROOFS = 512 };

void recall_forget(struct recall *recall)
{
	recall->salt += GOLDEN_RATIO; /* no key matches any more */
	recall->used = 0;
}

void recall_store(struct recall *recall, struct memory *memory, const struct path *path, struct position at,
		  uintptr_t limit, const struct check *checks, size_t count)
{
	size_t padded = round_up(count, RECALL_GROUP);
	uint64_t *word = &recall->words[recall->used];

	if (count > MAX_PROOFS)
		return;
	if (recall->used + 3 + padded > RECALL_WORDS) {
		recall_forget(recall);
		return;
	}
	*word++ = at.sp;
	*word++ = at.pc;
	*word++ = at.fp;

	/* The innermost first, as those differ most often. */
	for (size_t i = 0; i < padded; i++) {
		const struct check *check = &checks[i < count ? count - 1 - i : 0];
		uintptr_t slot = (uintptr_t)check->slot, index = (slot - at.sp) / sizeof(slot);

		if (slot < at.sp || slot + sizeof(slot) > limit || (slot - at.sp) % sizeof(slot) ||
		    index > UINT16_MAX)
			return;
		*word++ = check->value << 16 | index;
	}
	memory->path = *path;
	memory->first = (uint16_t)recall->used;
	memory->end = (uint16_t)(word - recall->words);
	memory->confidence = RECALL_CONFIDENCE;
	recall->used = memory->end;
}
