/* spread.h - how each function's cost is spread over the ranks, processes or threads of a struct
 * member_costs. */
#ifndef ANALYSE_TRANSFORM_SPREAD_H
#define ANALYSE_TRANSFORM_SPREAD_H

#include "analyse/transform/member_costs.h"

/* The first two leave out what was spent inside MPI calls or idle (see enum cost_part), and MEASURE_WHOLE has
 * all. */
enum measure { MEASURE_SELF, MEASURE_CUMULATIVE, MEASURE_MPI, MEASURE_WHOLE, MEASURE_IDLE, MEASURES };

/* The names of the measures in a database and in the navigator's URLs. The last two have none. */
extern const char *const measure_names[MEASURE_WHOLE];

/* If several members have the least or the greatest value, the first of them is named. */
struct spread {
	int64_t min, max;
	uint32_t min_member, max_member;
	double sum;
	uint32_t members; /* how many are accounted for */
};

struct spreads {
	struct spread of[MEASURES];
};

/* Accounts for the next member. A spread starts as all zeroes, and its members count from 0. */
void spread_add(struct spread *spread, uint32_t member, int64_t value);

/* Returns, for free(), the spreads of each function. There must be at least one member that is not
 * skipped, and the members are numbered without those that are. */
struct spreads *spreads_find(struct member_costs *per_member);

static inline double spread_mean(const struct spread *spread)
{
	return spread->sum / spread->members;
}

/* Returns what a perfect balance of the load would save. */
static inline double spread_saving(const struct spread *spread)
{
	return (double)spread->max - spread_mean(spread);
}

/* Whether sampling alone could make the largest of equal members stand out so far. */
bool spread_is_noise(const struct spread *spread, const struct view *view);

#endif
