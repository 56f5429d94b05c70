/* poisson.c - the logarithm and the exponential function that --sample-heap needs, in fixed point. */
#include "lib/modes/heap/poisson.h"

#include "lib/base/base.h"

typedef unsigned __int128 wide;

/* POINT is the number of fraction bits. A block of CERTAIN intervals is missed less than once in 10^10, and
 * so stands only for itself. */
enum { POINT = 32, CERTAIN = 24 };

#define LN_2 UINT64_C(0xb17217f8) /* with POINT fraction bits */

uint64_t poisson_random(uint64_t *state)
{
	return hash_mix(hash_mix(*state += GOLDEN_RATIO));
}

uint64_t poisson_distance(uint64_t *state, uint64_t interval)
{
	uint64_t uniform = poisson_random(state) | 1;
	unsigned zeros = (unsigned)__builtin_clzll(uniform);
	uint64_t mantissa = uniform << zeros >> 32, log = (uint64_t)(zeros + 1) << POINT;

	/* This computes -log2(uniform / 2^64). Each squaring of the mantissa yields one more bit. */
	for (uint64_t bit = UINT64_C(1) << (POINT - 1); bit >> 8; bit >>= 1) {
		mantissa = mantissa * mantissa >> 31;
		if (mantissa >> 32) {
			mantissa >>= 1;
			log -= bit;
		}
	}
	return (uint64_t)(((wide)log * LN_2 >> POINT) * interval >> POINT) + 1;
}

struct weight poisson_weight(uint64_t size, uint64_t interval)
{
	uint64_t taken = size ? size : 1; /* an empty block uses up one byte of the distance */

	if (taken / interval >= CERTAIN)
		return (struct weight){ 1U << POISSON_FRACTION_BITS, size };

	/* size / (1 - exp(-x)) = size + interval / series, where series = (exp(x) - 1) / x. */
	wide x = ((wide)taken << POINT) / interval, term = (wide)1 << POINT, series = 0;

	for (unsigned k = 2; term; k++) {
		series += term;
		term = (term * x >> POINT) / k;
	}
	wide bytes = ((wide)taken << POISSON_FRACTION_BITS) +
		     ((wide)interval << (POINT + POISSON_FRACTION_BITS)) / series;
	uint64_t rounded = (uint64_t)((bytes + (1U << (POISSON_FRACTION_BITS - 1))) >> POISSON_FRACTION_BITS);

	return (struct weight){ (uint64_t)(bytes / taken), size ? rounded : 0 };
}
