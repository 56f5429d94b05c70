/* inputs.h - reads all the inputs of one side, run or baseline, into a profile, and names its frames. */
#ifndef ANALYSE_LOAD_INPUTS_H
#define ANALYSE_LOAD_INPUTS_H

#include "analyse/read/common/read_options.h"
#include "analyse/symbols/resolve.h"

struct input_options {
	struct read_options read;
	struct symbol_options symbols;
	const char *output; /* for paths_expand() */
	int64_t jobs;
	bool sums_ranks; /* sum the ranks' trees, if they are more than RANKS_WITH_TREES */
};

/* The words are as for paths_expand(), and "-" is standard input. Of several dumps of one process only the
 * latest is read, with a warning. On success *column is the counter that options->read.counter asks for. */
int inputs_load(struct profile *profile, const char *const *words, uint32_t count,
		const struct input_options *options, uint32_t *column, struct error *err);

/* Finds the column of a counter, or of the default counter for NULL. A failure's message names `inputs` and
 * lists the counters that there are. */
int inputs_find_counter(const struct profile *profile, const char *inputs, const char *counter,
			uint32_t *column, struct error *err);

#endif
