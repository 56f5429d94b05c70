/* place_times.h - moves the timed parts of amounts from their spills into a profile. The parts have waited
 * there because the axis that all inputs share is known only once all of them have been read. */
#ifndef ANALYSE_TRANSFORM_PLACE_TIMES_H
#define ANALYSE_TRANSFORM_PLACE_TIMES_H

#include "analyse/model/rank_spill.h"

enum times_use {
	TIMES_UNUSED,
	TIMES_ON_AXIS,     /* the bins of a column's times are those of profile->axis */
	TIMES_AS_RECORDED, /* they are those of each process's own axis, or of times_summed_axis() */
};

struct time_placing {
	struct rank_spill *spills;
	uint32_t count;
	enum times_use use;
	bool has_range;   /* only the parts in profile->bins count */
	bool drop_labels; /* as in read_options */
	bool sums_ranks;  /* as in input_options */
};

/* Makes amounts of the parts in the range. With sums_ranks, those of MPI ranks go into `ranks`, for
 * fold_ranks(). */
int place_times_as_amounts(struct profile *profile, const struct time_placing *placing,
			   struct rank_spill *ranks, struct error *err);

/* Fills the columns' times and the profile's rank_stretches. Call it after fold_ranks(). */
int place_times(struct profile *profile, const struct time_placing *placing, struct error *err);

#endif
