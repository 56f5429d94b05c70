/* absorb.h - adds one profile to another, as if its inputs had been read after the other's. */
#ifndef ANALYSE_MODEL_ABSORB_H
#define ANALYSE_MODEL_ABSORB_H

#include "analyse/model/rank_spill.h"

/* The two profiles may have different pools of strings, and the frames of neither may be named yet.
 * The spills, which were filled along with `from`, belong with `into` afterwards. `from` is then fit only to
 * be freed, as is `into` after a failure. */
int profile_absorb(struct profile *into, struct profile *from, struct rank_spill *spill,
		   struct rank_spill *time_spill, struct error *err);

#endif
