/* wanted.h - what a reader of any format is asked to keep of its input. */
#ifndef ANALYSE_READ_COMMON_READ_OPTIONS_H
#define ANALYSE_READ_COMMON_READ_OPTIONS_H

#include "analyse/model/rank_spill.h"

/* A bound of 0 is no bound. */
struct range {
	int64_t min, max;
};

/* Lines of the chosen counter that are outside a range count as zero. The value is as the dump writes it. */
struct line_filter {
	struct range value, calls, average;
};

struct read_options {
	const char *counter; /* the chosen one; NULL for the default */
	const char *binary;  /* the program, for a format that does not name it */
	bool chosen_only;    /* leave the other counters' amounts out, which saves memory */
	bool holdings;       /* without a counter: all whose names end in _LIVE are chosen */
	bool drop_labels;    /* likewise */
	bool salvage;        /* on damage, keep what came before it and warn */
	bool use_peak;       /* the filter tests peaks in place of values */
	struct line_filter filter;
	const struct rank_set *ranks; /* if set, all that is not of these MPI ranks is left out */
	struct rank_spill *spill;     /* if set, takes the amounts of MPI ranks in place of the profile */

	/* If set, returns the interned name of generated code, or NULL. Addresses mean something only within
	 * one process, so this cannot wait until the inputs are merged. */
	const char *(*name_generated)(void *context, struct profile *profile, const struct process *process,
				      uint64_t address);
	void *context;
};

bool line_filter_exists(const struct line_filter *filter);
bool line_filter_passes(const struct line_filter *filter, uint64_t count, uint64_t value);

bool read_chooses_counter(const struct read_options *options, const struct profile *profile, uint32_t column);

/* Whether the options want the amounts of this column. Those that ratios need go with every counter. */
bool read_keeps_counter(const struct read_options *options, const struct profile *profile, uint32_t column);

#endif
