/* parallel_read.h - reads files into one profile, on several threads if asked. The result does not depend on how many.
 */
#ifndef ANALYSE_LOAD_PARALLEL_READ_H
#define ANALYSE_LOAD_PARALLEL_READ_H

#include "analyse/load/inputs.h"
#include "analyse/model/rank_spill.h"

struct spools {
	struct spool *items;
	uint32_t count;
};

/* With options->sums_ranks, the amounts of ranks are left in the spools, which are for spools_free() even
 * after a failure. */
int crew_read(struct profile *profile, const char *const *paths, uint32_t count,
	      const struct input_options *options, struct spools *spools, struct error *err);

void spools_free(struct spools *spools);

#endif
