#include "analyse/transform/spread.h"

#include <math.h>

#include "analyse/base/progress.h"

const char *const measure_names[MEASURE_WHOLE] = { "self", "cumulative", "mpi" };

void spread_add(struct spread *spread, uint32_t member, int64_t value)
{
	if (!member || value < spread->min) {
		spread->min = value;
		spread->min_member = member;
	}
	if (!member || value > spread->max) {
		spread->max = value;
		spread->max_member = member;
	}
	spread->sum += (double)value;
	spread->members = member + 1;
}

/* Adds a value of 0 for the members before `members` in which the function did not occur. */
static void add_absent_members(struct spread *spread, uint32_t members)
{
	if (spread->members < members)
		spread_add(spread, spread->members, 0);
	spread->members = members;
}

struct spreads *spreads_find(struct member_costs *per_member)
{
	struct spreads *spreads = allocate(per_member->view.functions.count, sizeof(*spreads));

	uint32_t member = 0;

	for (uint32_t index = 0; index < per_member->members.count; index++) {
		progress_update(index, per_member->members.count);
		if (per_member->members.items[index].is_skipped)
			continue;
		member_costs_load(per_member, index);
		for (uint32_t i = 0; i < per_member->present.count; i++) {
			const struct share *share = &per_member->shares[per_member->present.items[i]];
			const int64_t values[MEASURES] = { share->self - share->mpi_self - share->idle_self,
							   share->cumulative - share->mpi_cumulative -
								   share->idle_cumulative,
							   share->mpi_cumulative, share->cumulative,
							   share->idle_cumulative };

			for (enum measure measure = 0; measure < MEASURES; measure++) {
				struct spread *spread = &spreads[per_member->present.items[i]].of[measure];

				add_absent_members(spread, member);
				spread_add(spread, member, values[measure]);
			}
		}
		member++;
	}
	for (uint32_t i = 0; i < per_member->view.functions.count; i++)
		for (enum measure measure = 0; measure < MEASURES; measure++)
			add_absent_members(&spreads[i].of[measure], member);
	return spreads;
}

/* The largest of n normal values lies, on average, less than sqrt(2 ln n) deviations above their mean. One
 * more deviation allows for its own scatter. */
bool spread_is_noise(const struct spread *spread, const struct view *view)
{
	double members = spread->members, weight = view->sample_weights[SIDE_RUN];
	double deviation = sqrt(spread_mean(spread) * weight * (1 - 1 / members));

	return spread->max > spread->min && spread_saving(spread) <= (sqrt(2 * log(members)) + 1) * deviation;
}
