/* fold_ranks.h - moves the spilled amounts of MPI ranks into their profile. Up to RANKS_WITH_TREES ranks each
 * get their own tree. More than that share one summed tree, and each keeps only a flat profile. */
#ifndef ANALYSE_TRANSFORM_FOLD_RANKS_H
#define ANALYSE_TRANSFORM_FOLD_RANKS_H

#include "analyse/model/rank_spill.h"

/* Call once the frames are named. After a failure the profile is fit only to be freed. */
int fold_ranks(struct profile *profile, struct rank_spill *spills, uint32_t count, struct error *err);

#endif
