/* fold_ranks.h - moves the spilled amounts of MPI ranks into their profile. Either each gets its own
 * tree, or they share one summed tree, and each keeps only a flat profile. */
#ifndef ANALYSE_TRANSFORM_FOLD_RANKS_H
#define ANALYSE_TRANSFORM_FOLD_RANKS_H

#include "analyse/model/rank_spill.h"

/* Call once the frames are named. After a failure the profile is fit only to be freed. */
int fold_ranks(struct profile *profile, struct rank_spill *spills, uint32_t count, bool summed,
	       struct error *err);

#endif
