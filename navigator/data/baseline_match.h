/* baseline_match.h - finds, for each function of a baseline, the same function in the run. */
#ifndef NAVIGATOR_DATA_BASELINE_MATCH_H
#define NAVIGATOR_DATA_BASELINE_MATCH_H

#include <stdint.h>

/* The strings are of one pool. */
struct identity {
	const char *name, *file;
};

/* Returns, for free(), an index into `run` or NO_INDEX for each of `baseline`. No index is given twice.
 * Names must be equal. The baseline may have been built elsewhere, so files only decide among namesakes. */
uint32_t *matching_pairs(const struct identity *run, uint32_t run_count, const struct identity *baseline,
			 uint32_t baseline_count);

#endif
