/* inputs.h - reads all the inputs of one side, run or baseline, into a profile, and names its frames. */
#ifndef ANALYSE_LOAD_INPUTS_H
#define ANALYSE_LOAD_INPUTS_H

#include "analyse/read/common/read_options.h"
#include "analyse/symbols/resolve.h"
#include "analyse/transform/place_times.h"

struct input_options {
	struct read_options read;
	struct symbol_options symbols;
	const char *output; /* for paths_expand() */
	int64_t jobs;
	enum times_use times;
	bool needs_axis;           /* fail if the inputs have no common time axis */
	bool wants_thread_stacks;  /* of a process's dumps, prefer those that say where its threads stood */
	struct time_spec from, to; /* read.has_range says whether either is given */
	bool sums_ranks;           /* sum the ranks' trees, if they are more than RANKS_WITH_TREES */
	bool is_partial;       /* the job's other ranks come in a later merge, and count towards that limit */
	bool as_igprof;        /* look at no file but the inputs, and do not warn of several runs */
	bool is_compared;      /* the caller compares two sides, and says itself how many runs each has */
	bool tells_runs_apart; /* keep each amount's process if there may be several runs, whatever else says
				*/
};

/* Dumps that lie beside the inputs and are not among them. Each is an interned path, or NULL. */
struct neighbours {
	/* The busiest other process of a run whose first process is an input, if those others together have
	 * most of the run's CPU time, or if one of them has over twice the inputs' resident size. */
	const char *busier, *larger;
	const char *later; /* of a run that had an input's -o after it */
};

struct input_findings {
	uint32_t column; /* of the counter that options->read.counter asks for */
	struct neighbours neighbours;
};

/* The profile must be new. The words are as for paths_expand(), and "-" is standard input. Of several dumps
 * of one process only the latest is read, and of several runs under one -o only the last, each with a
 * warning. */
int inputs_load(struct profile *profile, const char *const *words, uint32_t count,
		const struct input_options *options, struct input_findings *findings, struct error *err);

/* Whether none of the words is a pipe, whose bytes would be gone on a second reading. */
bool inputs_can_be_read_again(const char *const *words, uint32_t count);

/* Finds the column of a counter, or of the default counter for NULL. A failure's message names `inputs` and
 * lists the counters that there are. */
int inputs_find_counter(const struct profile *profile, const char *inputs, const char *counter,
			uint32_t *column, struct error *err);

#endif
