/* phases.h - finds the stretches of a run in which its profile is alike, and the functions that mark each. */
#ifndef ANALYSE_TRANSFORM_PHASES_H
#define ANALYSE_TRANSFORM_PHASES_H

#include "analyse/transform/timed_view.h"

enum { PHASE_TOP_FUNCTIONS = 3 };

/* A function of the view, or 0 for none, with its share of a phase. Falls count by their size. */
struct phase_function {
	uint32_t function;
	double share;
};

struct phase {
	struct bin_range bins;
	int64_t value;
	/* By cumulative cost: the outermost function that sets the phase apart from the others or, if none
	 * does, the innermost that holds most of it. */
	struct phase_function mark;
	struct phase_function top[PHASE_TOP_FUNCTIONS]; /* by own cost */
};

struct phases {
	struct phase *items; /* for free() */
	uint32_t count;
};

/* Returns from 1 to `most` phases, which together cover the bins of the profile's range. */
struct phases phases_find(const struct timed_view *timed, uint32_t most);

#endif
