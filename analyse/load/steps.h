/* steps.h - the steps of inputs_load(), in their order. It is private to load/. */
#ifndef ANALYSE_LOAD_STEPS_H
#define ANALYSE_LOAD_STEPS_H

#include "analyse/load/dump_head.h"
#include "analyse/load/inputs.h"
#include "analyse/load/paths.h"

/* How far the clocks of a job's hosts are taken to differ at most. */
#define CLOCK_SKEW_NS INT64_C(2000000000)

/* Sets is_needless, with a warning in the profile, for the dumps of an earlier job and for snapshots that a
 * later dump repeats. A pipe has no known head; profile_process() refuses it later if it overlaps another
 * dump. */
void stale_dumps_leave_out(struct profile *profile, struct dump_head *heads, uint32_t count,
			   bool wants_thread_stacks);

/* Fills the zeroed `neighbours` from the folders of the inputs, and adds warnings to the profile. */
void neighbours_find(struct profile *profile, const struct dump_head *heads, uint32_t count,
		     struct neighbours *neighbours);

/* Each thread has a spill for the amounts of MPI ranks, and one for times. `items` has one more at its end,
 * for the ranks' amounts in a range. */
struct rank_spills {
	struct rank_spill *items, *times;
	uint32_t count;
};

/* A step returns this, with a message, if a checkpoint is no longer what it was when the inputs were chosen.
 */
enum { INPUTS_CHANGED = -2 };

/* Reads the files into the profile. A checkpoint that has gone is read from its final dump. With
 * options->sums_ranks, the amounts of MPI ranks are left in the spills, for fold_ranks(). The caller frees
 * the spills even after a failure. */
int parallel_read(struct profile *profile, const struct dump_head *heads, uint32_t count,
		  const struct input_options *options, struct rank_spills *spills, struct error *err);

/* Adds warnings on missing and stale ranks, and on runs that are added together, to the profile. Fails if
 * none of the wanted ranks is there, with a message that starts with `inputs`. `is_expanded` says that some
 * word stood for several files. */
int check_runs(struct profile *profile, const struct input_options *options, const char *inputs,
	       bool is_expanded, struct error *err);

/* Finds the profile's time axis and, with a range, the bins of that. Fails if the options need an axis and
 * there is none, or if the range does not fit; the message then starts with `inputs`. */
int time_range_choose(struct profile *profile, const struct input_options *options, const char *inputs,
		      struct error *err);

/* Warns if inputs that had been cut to a range do not fit each other, or the other inputs. */
void time_range_warn_of_inputs(struct profile *profile, bool has_range);

/* Adds the warnings on what a range means for each counter, and on the errors of their times. The amounts
 * must be in the profile. Without a range, the errors are of the edges that the report itself will choose. */
void time_range_explain(struct profile *profile, bool has_range);

#endif
