/* comparison.h - which runs the two sides of a comparison hold, and whether those can be compared.
 * run_report() uses it whenever there is a baseline. */
#ifndef ANALYSE_DRIVER_COMPARISON_H
#define ANALYSE_DRIVER_COMPARISON_H

#include "analyse/driver/analysis.h"
#include "analyse/model/runs.h"

struct compared_side {
	const struct profile *profile; /* before any filter */
	const struct neighbours *neighbours;
	struct runs runs;
	unsigned matched; /* set by the caller: the result of selection_apply(), or 0 */
};

/* It borrows the request and the profiles. */
struct comparison {
	const struct request *request;
	struct compared_side sides[SIDES];
	/* Whether each side is one run or repeats of one. Otherwise the runs are different parts of the work,
	 * and only their sum counts. */
	bool is_of_repeats;
};

void comparison_init(struct comparison *comparison, const struct loaded_profiles *loaded,
		     const struct request *request);

/* The comparison may be all zeroes. */
void comparison_free(struct comparison *comparison);

/* Returns how many times that side holds the work that is compared. */
static inline uint32_t comparison_repeats(const struct comparison *comparison, enum side side)
{
	return comparison->is_of_repeats ? runs_repeats(&comparison->sides[side].runs) : 1;
}

/* Returns "the baseline" or "the new run". */
const char *comparison_side_name(enum side side);

/* If the sides do not hold the same ranks or the same parts of the work, returns why, interned, as a clause
 * in lower case. Otherwise returns NULL. */
const char *comparison_mismatch(const struct comparison *comparison);

/* Adds notes on a mismatch, and on sides that hold several runs. */
void comparison_add_notes(const struct comparison *comparison, struct notes *notes);

/* The first step of --fail-above, in fitness_check.c. Returns 0, or -1 if the totals of the two sides would
 * not tell whether the program has become costlier. The spec has the filtered profiles. */
int fitness_check(const struct comparison *comparison, const struct view_spec *spec, struct error *err);

/* The second step, in threshold_check.c. Returns 1 if the total grew by more than the request allows and by
 * more than noise; `err` then says so and names the functions that grew most. Returns 0 if it did not, and
 * adds a note if the noise is too large to tell. Returns -1 if there is nothing to compare. */
int threshold_check(const struct comparison *comparison, const struct view_spec *spec,
		    const struct report_options *options, struct notes *notes, struct error *err);

#endif
