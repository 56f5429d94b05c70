/* rank_range.h - what the tables of the MPI ranks hold, for a range of time. Those tables have no times, so
 * the costs come from a slice of the call tree, which covers only the ranks whose trees were kept. */
#ifndef NAVIGATOR_DATA_RANK_RANGE_H
#define NAVIGATOR_DATA_RANK_RANGE_H

#include "analyse/transform/spread.h"
#include "navigator/data/rank_tables.h"

/* Does what rank_tables_read_function() does, from the slice alone. */
void rank_range_points(struct rank_points *points, const struct run *run, enum side side,
		       const struct slice *slice, const struct graph_row *row);

/* Returns, for free(), how each function of the slice is spread over the run's ranks, as in ipp_imbalance.
 * Members are indices of run->ranks. */
struct spread *rank_range_spreads(const struct run *run, enum side side, const struct slice *slice,
				  enum measure measure);

#endif
