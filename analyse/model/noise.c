#include "analyse/model/noise.h"

#include <math.h>

double noise_sample_weight(const struct counter *counter, int64_t period, struct cost total)
{
	if (counter->method != METHOD_SAMPLED || counter->combine != COMBINE_SUM)
		return 0;
	if (counter->interval > 0)
		return (double)counter->interval / (double)period;
	return total.calls > 0 ? (double)total.value / (double)total.calls
			       : (double)counter->period / (double)period;
}

double noise_margin(const struct view *view, const struct cost sides[SIDES])
{
	double variance = 0;

	for (enum side side = 0; side < SIDES; side++)
		variance += (double)sides[side].value * view->sample_weights[side];
	return 2 * sqrt(variance);
}

void noise_series_measure(struct noise_series *series, const double *values)
{
	double sum = 0;

	series->is_measured = true;
	series->min = series->max = values[0];
	for (uint32_t i = 0; i < series->count; i++) {
		sum += values[i];
		series->min = fmin(series->min, values[i]);
		series->max = fmax(series->max, values[i]);
	}
	series->mean = sum / series->count;
	series->squares = 0;
	for (uint32_t i = 0; i < series->count; i++)
		series->squares += (values[i] - series->mean) * (values[i] - series->mean);
}

double noise_of_sampling(const struct noise_series sides[SIDES])
{
	double variance = 0;

	for (enum side side = 0; side < SIDES; side++)
		variance += sides[side].mean * sides[side].sample_weight / sides[side].count;
	return 2 * sqrt(variance);
}

/* Returns the 97.5th percentile of Student's t distribution. Beyond the table, the formula is within 0.5%. */
static double student_t(uint32_t degrees)
{
	static const double table[] = {
		12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228
	};

	return degrees <= LENGTH(table) ? table[degrees - 1] : 1.96 + 2.6 / degrees;
}

/* The variance is pooled, so that a single run can be judged by the spread of the other side. */
double noise_of_repeats(const struct noise_series sides[SIDES])
{
	double squares = 0, inverse_counts = 0;
	uint32_t degrees = 0;

	for (enum side side = 0; side < SIDES; side++) {
		squares += sides[side].is_measured ? sides[side].squares : 0;
		degrees += sides[side].is_measured ? sides[side].count - 1 : 0;
		inverse_counts += 1.0 / sides[side].count;
	}
	return degrees ? student_t(degrees) * sqrt(squares / degrees * inverse_counts) : 0;
}

enum change noise_judge(const struct view *view, const struct cost sides[SIDES])
{
	uint64_t change = cost_change_size(sides);

	if (!change)
		return CHANGE_NONE;
	if ((double)change <= noise_margin(view, sides))
		return CHANGE_NOISE;
	return sides[SIDE_RUN].value > sides[SIDE_BASELINE].value ? CHANGE_UP : CHANGE_DOWN;
}

const char *change_novelty(const struct cost sides[SIDES])
{
	if (!sides[SIDE_RUN].value == !sides[SIDE_BASELINE].value)
		return "";
	return sides[SIDE_RUN].value ? "new" : "gone";
}
