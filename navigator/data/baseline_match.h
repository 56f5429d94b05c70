/* baseline_match.h - finds, for each function of a baseline, the same function in the run. The two databases
 * were written separately, so they number their functions differently. */
#ifndef NAVIGATOR_DATA_BASELINE_MATCH_H
#define NAVIGATOR_DATA_BASELINE_MATCH_H

#include "analyse/model/view.h"

/* Returns, for free(), an index for each of the `fresh` functions: that of its match among the `known` ones,
 * or else the next one from known_count on, where the caller appends it. No index is given twice. Functions
 * match if they have the same `scope`, which must be interned in one pool. The baseline may have been built
 * elsewhere, so their files only decide among several matches. */
uint32_t *baseline_match(const struct function *known, uint32_t known_count, const struct function *fresh,
			 uint32_t fresh_count);

#endif
