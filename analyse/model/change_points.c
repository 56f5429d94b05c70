/* change_points.c - finds, by dynamic programming, the cuts with the least sum of squares for each number of
 * stretches, and chooses that number by the Bayesian information criterion. */
#include "analyse/model/change_points.h"

#include <math.h>
#include <string.h>

/* The price of a cut, in units of the logarithm of the steps. The textbook's 2 holds for independent steps
 * with normal noise, and the steps of a profile are neither. */
#define CUT_PRICE 3.0

/* A scatter below this counts as this, or a series without noise would be cut at every ripple. */
#define LEAST_SCATTER 0.002

/* The sums over the steps before each edge. */
struct running_sums {
	const struct series *series;
	double *values, *weights, *squares;
};

static struct running_sums sum_up(const struct series *series)
{
	const size_t features = series->features, edges = (size_t)series->steps + 1;
	struct running_sums sums = { series, allocate(edges * features, sizeof(double)),
				     allocate(edges, sizeof(double)), allocate(edges, sizeof(double)) };

	for (size_t step = 0; step < series->steps; step++) {
		double weight = series->weights[step];

		sums.weights[step + 1] = sums.weights[step] + weight;
		sums.squares[step + 1] = sums.squares[step];
		for (size_t i = step * features; i < (step + 1) * features; i++) {
			sums.values[i + features] = sums.values[i] + weight * series->values[i];
			sums.squares[step + 1] += weight * series->values[i] * series->values[i];
		}
	}
	return sums;
}

/* The sum of the squared distances of the steps from their mean. */
static double scatter(const struct running_sums *sums, size_t first, size_t end)
{
	const size_t features = sums->series->features;
	const double *before = sums->values + first * features, *after = sums->values + end * features;
	double square = 0;

	for (size_t i = 0; i < features; i++)
		square += (after[i] - before[i]) * (after[i] - before[i]);
	return fmax(0, sums->squares[end] - sums->squares[first] -
			       square / fmax(1e-9, sums->weights[end] - sums->weights[first]));
}

static double mean(const struct running_sums *sums, size_t first, size_t end, size_t feature)
{
	const size_t features = sums->series->features;

	return (sums->values[end * features + feature] - sums->values[first * features + feature]) /
	       fmax(1e-9, sums->weights[end] - sums->weights[first]);
}

/* The best way to cut the steps before some edge into some number of stretches. */
struct cutting {
	double scatter;
	uint32_t last_start;
};

/* Returns, for free(), `most` cuttings for each edge; the first is into one stretch. */
static struct cutting *cut_optimally(const struct running_sums *sums, size_t most)
{
	const struct series *series = sums->series;
	struct cutting *best = allocate(((size_t)series->steps + 1) * most, sizeof(*best));

	for (size_t end = 1; end <= series->steps; end++) {
		const size_t least = end == series->steps ? series->least_outer_steps : series->least_steps;
		struct cutting *own = best + end * most;

		for (size_t cuts = 0; cuts < most; cuts++)
			own[cuts].scatter = cuts ? INFINITY : scatter(sums, 0, end);
		for (size_t start = series->least_outer_steps; start + least <= end; start++) {
			const struct cutting *before = best + start * most;
			double last = scatter(sums, start, end);

			for (size_t cuts = 1; cuts < most; cuts++)
				if (before[cuts - 1].scatter + last < own[cuts].scatter)
					own[cuts] = (struct cutting){ before[cuts - 1].scatter + last,
								      (uint32_t)start };
		}
	}
	return best;
}

static uint32_t choose_count(const struct cutting *cuttings, uint32_t most, double steps)
{
	uint32_t chosen = 0;
	double least = INFINITY;

	for (uint32_t cuts = 0; cuts < most; cuts++) {
		double score = steps * log(cuttings[cuts].scatter / steps + LEAST_SCATTER) +
			       cuts * CUT_PRICE * log(steps + 1);

		if (score < least) {
			least = score;
			chosen = cuts;
		}
	}
	return chosen + 1;
}

/* With many samples, a change can be certain and yet too small to be of interest. */
static uint32_t join_alike(const struct running_sums *sums, uint32_t *edges, uint32_t count)
{
	while (count > 1) {
		uint32_t weakest = 0;
		double least = sums->series->least_change;

		for (uint32_t cut = 1; cut < count; cut++) {
			double change = 0;

			for (uint32_t i = 0; i < sums->series->features; i++)
				change = fmax(change, fabs(mean(sums, edges[cut - 1], edges[cut], i) -
							   mean(sums, edges[cut], edges[cut + 1], i)));
			if (change < least) {
				least = change;
				weakest = cut;
			}
		}
		if (!weakest)
			break;
		memmove(edges + weakest, edges + weakest + 1, (count-- - weakest) * sizeof(*edges));
	}
	return count;
}

uint32_t change_points_find(const struct series *series, uint32_t most, uint32_t **edges)
{
	struct running_sums sums = sum_up(series);
	struct cutting *best = cut_optimally(&sums, most);
	uint32_t count = choose_count(best + (size_t)series->steps * most, most, series->steps);

	*edges = allocate((size_t)count + 1, sizeof(**edges));
	(*edges)[count] = series->steps;
	for (uint32_t i = count; i--;)
		(*edges)[i] = best[(size_t)(*edges)[i + 1] * most + i].last_start;
	count = join_alike(&sums, *edges, count);
	free(best);
	free(sums.values);
	free(sums.weights);
	free(sums.squares);
	return count;
}
