/* sizes.h - a histogram of sizes, with bars for 0, 1, 2 to 3, 4 to 7 and so on. One thread adds to it.
 * Signal-safe. */
#ifndef LIB_MODES_TRAFFIC_SIZES_H
#define LIB_MODES_TRAFFIC_SIZES_H

#include "lib/base/base.h"

enum { SIZES_BARS = 64 };

/* Starts as zeros. */
struct sizes {
	struct {
		uint64_t count, bytes;
	} bars[SIZES_BARS];
};

INLINE void sizes_add(struct sizes *sizes, uint64_t bytes)
{
	unsigned bar = 63 - (unsigned)__builtin_clzll(bytes << 1 | 1);

	sizes->bars[bar].count++;
	sizes->bars[bar].bytes += bytes;
}

void sizes_merge(struct sizes *sum, const struct sizes *part);

/* Writes a fact `sizes` for each bar that is not empty. The caller is writing a dump. */
void sizes_write_facts(const struct sizes *sizes, const char *counter);

#endif
