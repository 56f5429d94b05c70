/* check_ranks.h - checks that a profile has each rank of its job once. */
#ifndef ANALYSE_LOAD_CHECK_RANKS_H
#define ANALYSE_LOAD_CHECK_RANKS_H

#include "analyse/model/profile.h"

/* Warns of missing, repeated and stale ranks. `wanted` is NULL for all; if none of them is there, it fails,
 * and the message starts with `inputs`. */
int check_ranks(struct profile *profile, const struct rank_set *wanted, const char *inputs,
		struct error *err);

#endif
