/* mapped-pieces SEED - the pieces of --mmap against a plain array, under random additions and removals. */
#include "lib/modes/heap/poisson.h"
#include "lib/modes/resources/pieces.h"

#include <stdio.h>
#include <stdlib.h>

enum { PLACES = 2048, STEPS = 200000, PAGE = 4096 };

static uint64_t stamps[PLACES]; /* 0 where there is no piece, as at place 0 */
static struct pieces pieces;

int main(int argc, char **argv)
{
	uint64_t seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;

	for (uint64_t step = 1; step < STEPS; step++) {
		const uint64_t random = poisson_random(&seed);
		const uintptr_t place = 1 + random % (PLACES - 1), asked = 1 + (random >> 32) % PLACES;
		const unsigned fullness = (unsigned[]){ 15, 8, 0, 1 }[step / 25000 % 4];
		uintptr_t wanted = asked - 1;

		if (stamps[place])
			pieces_remove(&pieces, place * PAGE);
		stamps[place] = (random >> 16) % 16 < fullness ? step : 0;
		if (stamps[place] &&
		    !pieces_add(&pieces, (struct piece){ place * PAGE, (place + 1) * PAGE, step, 1 }))
			return 1;
		while (wanted && !stamps[wanted])
			wanted--;

		const struct piece got = pieces_below(&pieces, asked * PAGE);

		if (got.start != wanted * PAGE || got.stamp != stamps[wanted]) {
			printf("step %lu: below page %lu is %#lx, not page %lu\n", step, asked, got.start,
			       wanted);
			return 1;
		}
	}
	/* Nodes are used again. */
	return pieces.nodes.taken > 2 * PLACES;
}
