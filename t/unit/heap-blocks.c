/* heap-blocks SEED - the table of live blocks against a plain array, under random additions and removals. */
#include "lib/modes/heap/blocks.h"
#include "lib/modes/heap/poisson.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PLACES = 8192, STEPS = 400000 };

static struct block model[PLACES];

/* Densely packed, sparse, at odd addresses, and across the border between two leaves. */
static uintptr_t address_of(size_t place)
{
	static const uintptr_t strides[] = { 8, 48, 4099, 1 << 20 };

	return ((uintptr_t)(1 + place % 4) << 40) - 4096 + place / 4 * strides[place % 4];
}

static void expect(struct block got, size_t place, long step)
{
	if (got.record != model[place].record || (got.record && got.size != model[place].size)) {
		printf("step %ld: block %#lx is record %u, not %u\n", step, address_of(place), got.record,
		       model[place].record);
		exit(1);
	}
}

static struct block take(size_t place)
{
	struct lock *bucket = blocks_candidate(address_of(place));

	return bucket ? blocks_remove(bucket, address_of(place)) : (struct block){ 0 };
}

static void count_removed(struct block block, void *count)
{
	*(unsigned *)count += block.record;
}

/* A longjmp() out of blocks_add() can leave an entry that is not counted. No search may then go on for ever.
 */
static bool survives_uncounted_entries(void)
{
	const uintptr_t base = UINT64_C(9) << 40;
	struct block stale = { 0 };
	unsigned removed = 0;

	alarm(10);
	for (uintptr_t offset = 0; offset < 1600; offset += 16) {
		if (!blocks_add(base + offset, (struct block){ 16, 1 }, &stale))
			return false;
		blocks_bucket(base)->word -= offset % 160 ? WORD_ONE_ENTRY : 0;
		if (blocks_remove(blocks_bucket(base), base + 8).record)
			return false;
	}
	blocks_remove_between(base, base + 79, count_removed, &removed);
	if (removed != 5 || stale.record)
		return false;
	blocks_remove_between(base, base + 1600, count_removed, &removed);
	return true;
}

int main(int argc, char **argv)
{
	uint64_t seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;

	if (!blocks_start())
		return 1;
	for (long step = 0; step < STEPS; step++) {
		uint64_t random = poisson_random(&seed);
		size_t place = random % PLACES;
		unsigned fullness = (unsigned[]){ 15, 8, 0, 1 }[step / 50000 % 4];
		struct block block = { 0 }, stale = { 0 };

		if ((random >> 16) % 16 < fullness) {
			block.record = 1 + (uint32_t)((random >> 20) % ((1U << POOL_ID_BITS) - 1));
			block.size = place % 4 && random >> 62 == 0
					     ? ENTRY_LARGE - 1 + (random >> 17) % (1UL << random % 45)
					     : (random >> 48) % 300;
			if (!blocks_add(address_of(place), block, &stale))
				return 1;
			expect(stale, place, step);
		} else {
			expect(take(place), place, step);
		}
		model[place] = block;
	}
	blocks_reset(false);
	for (size_t place = 0; place < PLACES; place++)
		if (take(place).record)
			return 1;
	return !survives_uncounted_entries();
}
