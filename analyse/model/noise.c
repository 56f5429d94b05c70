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
