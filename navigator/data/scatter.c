#include "navigator/data/scatter.h"

#include <math.h>

#include "analyse/transform/spread.h"

bool scatter_is_noise(struct scatter scatter)
{
	const struct spread spread = { .min = llround(scatter.min),
				       .max = llround(scatter.max),
				       .sum = scatter.mean * scatter.ranks,
				       .members = scatter.ranks };
	return spread_is_noise(&spread, &(struct view){ .sample_weights[SIDE_RUN] = scatter.sample_weight });
}
