/* rank_rows.h - puts the stretches of summed ranks on the profile's axis, for a timeline with a row per rank.
 */
#ifndef ANALYSE_TRANSFORM_RANK_ROWS_H
#define ANALYSE_TRANSFORM_RANK_ROWS_H

#include "analyse/model/profile.h"

/* What all processes of a rank cost in one state, spread evenly over some bins. */
struct rank_row {
	uint32_t column, node; /* the node is the dominant stack, or 0 */
	int64_t rank;
	const char *state;
	struct bin_range bins;
	int64_t value, mpi_value;
	bool is_first_thread; /* it is of only the first thread of the rank's principal process; see runs.h */
};

struct rank_rows {
	struct rank_row *items; /* for array_free() */
	uint32_t count, capacity;
};

/* The rows are sorted by column, rank, state, thread and bin. There are none if profile->lacks_rank_costs is
 * set, or if the profile has no axis. */
struct rank_rows rank_rows_find(const struct profile *profile);

#endif
