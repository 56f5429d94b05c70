/* scaled_profile.h - a profile whose sums are multiplied by a fraction, so that five runs can be compared
 * with three. */
#ifndef ANALYSE_TRANSFORM_SCALED_PROFILE_H
#define ANALYSE_TRANSFORM_SCALED_PROFILE_H

#include "analyse/model/profile.h"

/* The result borrows all but the amounts from `original`, and may only be read. Amounts remain whole periods:
 * what is lost by rounding one is carried to the next, so totals are right to one period. Maxima stay as they
 * are. Both numbers must be above 0. */
void scaled_profile_init(struct profile *scaled, const struct profile *original, uint32_t numerator,
			 uint32_t denominator);

/* The profile may be all zeroes. */
void scaled_profile_free(struct profile *scaled);

#endif
