/* steps.h - the steps of inputs_load(), in their order. It is private to load/. */
#ifndef ANALYSE_LOAD_STEPS_H
#define ANALYSE_LOAD_STEPS_H

#include "analyse/load/inputs.h"
#include "analyse/load/paths.h"

/* Removes from the list the dumps of ranks that are not `wanted`, which is NULL for all. With a warning in
 * the profile, it also removes the dumps of an earlier job, and snapshots that a later dump repeats. A pipe
 * can be read only once, so it stays in the list; profile_process() refuses it later if it overlaps another
 * dump. */
void stale_dumps_leave_out(struct profile *profile, struct paths *list, const struct rank_set *wanted);

/* There is one spill for each thread. */
struct rank_spills {
	struct rank_spill *items;
	uint32_t count;
};

/* Reads the files into the profile. With options->sums_ranks, the amounts of MPI ranks are left in the
 * spills, for fold_ranks(). The caller frees the spills even after a failure. */
int parallel_read(struct profile *profile, const char *const *paths, uint32_t count,
		  const struct input_options *options, struct rank_spills *spills, struct error *err);

/* Adds warnings on missing, repeated and stale ranks to the profile. `wanted` is NULL for all ranks. Fails if
 * none of the wanted ranks is there, with a message that starts with `inputs`. */
int check_ranks(struct profile *profile, const struct rank_set *wanted, const char *inputs,
		struct error *err);

#endif
