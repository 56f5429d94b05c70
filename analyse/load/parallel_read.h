/* parallel_read.h - reads files into one profile, on as many threads as --jobs asks for. The result does not
 * depend on the number of threads. */
#ifndef ANALYSE_LOAD_PARALLEL_READ_H
#define ANALYSE_LOAD_PARALLEL_READ_H

#include "analyse/load/inputs.h"
#include "analyse/model/rank_spill.h"

/* There is one spill for each thread. */
struct rank_spills {
	struct rank_spill *items;
	uint32_t count;
};

/* With options->sums_ranks, the amounts of MPI ranks are left in the spills, for fold_ranks(). Call
 * rank_spills_free() even after a failure. */
int parallel_read(struct profile *profile, const char *const *paths, uint32_t count,
		  const struct input_options *options, struct rank_spills *spills, struct error *err);

void rank_spills_free(struct rank_spills *spills);

#endif
