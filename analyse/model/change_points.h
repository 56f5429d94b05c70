/* change_points.h - cuts a series of vectors into the stretches in which they are alike. */
#ifndef ANALYSE_MODEL_CHANGE_POINTS_H
#define ANALYSE_MODEL_CHANGE_POINTS_H

#include "analyse/base/array.h"

struct series {
	const double *values;  /* `features` for each step, each about from 0 to 1 */
	const double *weights; /* by step, above 0 and at most 1 */
	uint32_t steps, features;
	/* The least steps of a stretch, and of the first and the last one; at least 1. */
	uint32_t least_steps, least_outer_steps;
	double least_change; /* neighbours must differ by this much in the mean of some feature */
};

/* Returns the number of stretches, from 1 to `most`, and in *edges, for free(), the step at which each
 * starts, followed by the number of steps. A cut is made only where it explains more than the series' own
 * scatter could, so noise and quick cycles give none. The time and the memory grow with the square of the
 * steps. */
uint32_t change_points_find(const struct series *series, uint32_t most, uint32_t **edges);

#endif
