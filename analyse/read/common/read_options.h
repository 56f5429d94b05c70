/* read_options.h - says what a reader of any format is to keep of its input. The caller owns all that the
 * options point to, and options of all zeroes keep everything but the times. */
#ifndef ANALYSE_READ_COMMON_READ_OPTIONS_H
#define ANALYSE_READ_COMMON_READ_OPTIONS_H

#include "analyse/model/rank_spill.h"

/* Both bounds are included. A bound of 0 is no bound. */
struct filter_range {
	int64_t min, max;
};

/* An amount of the chosen counter is left out if it is outside any of these ranges. Each line of the input is
 * tested by itself, with the value as it is written there, before it is multiplied by the period. */
struct line_filter {
	struct filter_range value, calls, average;
};

struct read_options {
	const char *counter;          /* the chosen counter; NULL for the profile's default */
	const char *binary;           /* the path of the program, for a format that does not name it */
	bool chosen_only;             /* leave out the amounts of other counters, to save memory */
	const char *const *also_kept; /* with chosen_only, the names of further counters, up to a NULL */
	bool holdings;    /* in place of `counter`, choose every counter whose name ends in _LIVE */
	bool drop_labels; /* give all amounts the empty set of labels, to save memory */
	bool salvage;     /* if an input is damaged, keep what came before the damage and warn */
	bool use_peak;    /* the filter tests a dump's peaks in place of its values */
	struct line_filter filter;
	const struct rank_set *ranks;  /* if set, only these MPI ranks are kept */
	struct rank_spill *spill;      /* if set, the amounts of MPI ranks go here and not into the profile */
	struct rank_spill *time_spill; /* if set, the times are read, and the parts of the amounts go here */
	bool has_range; /* leave out the counters without times, and keep only the parts of the others */
	bool drop_thread_stacks; /* leave out THREAD_STACKS, and the stacks that have no other counter */

	/* If set, this returns the interned name of the generated (JIT) code at an address, or NULL. Such an
	 * address has a meaning only within its process, so it must be named before the inputs are merged. */
	const char *(*name_generated)(void *context, struct profile *profile, const struct process *process,
				      uint64_t address);
	void *context; /* for name_generated() */
};

/* True if the filter has any bound. */
bool line_filter_exists(const struct line_filter *filter);
bool line_filter_passes(const struct line_filter *filter, uint64_t count, uint64_t value);

/* True if the column holds a chosen counter, which is one that the filter applies to. */
bool read_chooses_counter(const struct read_options *options, const struct profile *profile, uint32_t column);

/* True if the column's amounts are to be kept. Even chosen_only keeps the counts of calls, the counters that
 * ratios are computed from, the others of ipp --mpi or --io if one of those is chosen, and SCRIPT_TIME, which
 * can take the place of the default counter. */
bool read_keeps_counter(const struct read_options *options, const struct profile *profile, uint32_t column);

#endif
