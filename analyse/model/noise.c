#include "analyse/model/noise.h"

#include <math.h>

double noise_margin(const struct view *view, const struct cost sides[SIDES])
{
	double variance = 0;

	for (enum side side = 0; side < SIDES; side++)
		variance += (double)sides[side].value * view->sample_weights[side];
	return 2 * sqrt(variance);
}

enum change noise_judge(const struct view *view, const struct cost sides[SIDES])
{
	int64_t change = cost_change(sides).value;

	if (!change)
		return CHANGE_NONE;
	if (fabs((double)change) <= noise_margin(view, sides))
		return CHANGE_NOISE;
	return change > 0 ? CHANGE_UP : CHANGE_DOWN;
}

const char *change_novelty(const struct cost sides[SIDES])
{
	if (!sides[SIDE_RUN].value == !sides[SIDE_BASELINE].value)
		return "";
	return sides[SIDE_RUN].value ? "new" : "gone";
}
