/* check_ranks.h - checks that a profile has each rank of its job once. */
#ifndef ANALYSE_LOAD_CHECK_RANKS_H
#define ANALYSE_LOAD_CHECK_RANKS_H

#include "analyse/model/profile.h"

/* Adds warnings on missing, repeated and stale ranks to the profile. `wanted` is NULL for all ranks. Fails if
 * none of the wanted ranks is there, with a message that starts with `inputs`. */
int check_ranks(struct profile *profile, const struct rank_set *wanted, const char *inputs,
		struct error *err);

#endif
