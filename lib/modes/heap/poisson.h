/* poisson.h - the arithmetic of --sample-heap. Signal-safe.
 *
 * Sample points fall on the stream of allocated bytes as a Poisson process, so a block is sampled with
 * probability 1 - exp(-size / interval), and stands for one over that. It is all done in integers: floating
 * point would raise the host's exception flags, and depend on its rounding mode. */
#ifndef LIB_MODES_HEAP_POISSON_H
#define LIB_MODES_HEAP_POISSON_H

#include <stdint.h>

enum { POISSON_FRACTION_BITS = 16 };

uint64_t poisson_random(uint64_t *state);

/* Draws the number of bytes to the next sample point, which is at least 1. `interval` is their mean. */
uint64_t poisson_distance(uint64_t *state, uint64_t interval);

/* The blocks and bytes that one sampled block stands for. `count` has POISSON_FRACTION_BITS fraction bits,
 * which the caller rounds at random. */
struct weight {
	uint64_t count, bytes;
};

struct weight poisson_weight(uint64_t size, uint64_t interval);

#endif
