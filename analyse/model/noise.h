/* noise.h - how far sampling alone moves a value. Samples are taken as independent events, so n of them vary
 * by the root of n. What else differs between two runs, such as the load on the machine, is known only from
 * repeated runs. */
#ifndef ANALYSE_MODEL_NOISE_H
#define ANALYSE_MODEL_NOISE_H

#include "analyse/model/view.h"

/* Returns the mean value of one sample, for a view's sample_weights, or 0 if the counter is exact. The result
 * and the total's value are in units of `period`, and the total's calls are the number of samples. */
double noise_sample_weight(const struct counter *counter, int64_t period, struct cost total);

/* Returns two standard deviations of the change between the sides, in the view's periods, or 0 for an exact
 * counter. */
double noise_margin(const struct view *view, const struct cost sides[SIDES]);

/* One side's value over its repeated runs. Amounts are in any one unit. */
struct noise_series {
	uint32_t count;
	double mean, sample_weight;
	bool is_measured;         /* each run's value is known, and the members below are set */
	double min, max, squares; /* the last is the sum of the squared deviations from the mean */
};

/* Takes the mean and the spread from the values of series->count runs. */
void noise_series_measure(struct noise_series *series, const double *values);

/* These return by how much the means of the sides may differ, 19 times in 20, if nothing has changed. The
 * first knows only of sampling. The second goes by the spread of the runs, and is 0 if no side has one. */
double noise_of_sampling(const struct noise_series sides[SIDES]);
double noise_of_repeats(const struct noise_series sides[SIDES]);

enum change { CHANGE_NONE, CHANGE_NOISE, CHANGE_UP, CHANGE_DOWN };

enum change noise_judge(const struct view *view, const struct cost sides[SIDES]);

/* Returns "new" or "gone" for a cost that only one side has, and otherwise "". */
const char *change_novelty(const struct cost sides[SIDES]);

#endif
