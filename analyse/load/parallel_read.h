/* parallel_read.h - reads files into one profile, on several threads if asked. The result does not depend on
 * how many.
 */
#ifndef ANALYSE_LOAD_PARALLEL_READ_H
#define ANALYSE_LOAD_PARALLEL_READ_H

#include "analyse/load/inputs.h"
#include "analyse/model/rank_spill.h"

struct rank_spills {
	struct rank_spill *items;
	uint32_t count;
};

/* With options->sums_ranks, the amounts of ranks are left in the spills, which are for rank_spills_free()
 * even after a failure. */
int parallel_read(struct profile *profile, const char *const *paths, uint32_t count,
		  const struct input_options *options, struct rank_spills *spills, struct error *err);

void rank_spills_free(struct rank_spills *spills);

#endif
