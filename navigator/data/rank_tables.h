/* rank_tables.h - reads ipp_rank_values, which has each function's cost on each MPI rank even where the
 * ranks' call trees were kept only as a sum. */
#ifndef NAVIGATOR_DATA_RANK_TABLES_H
#define NAVIGATOR_DATA_RANK_TABLES_H

#include "navigator/data/slice.h"

/* Amounts are in the counter's unit, since the two sides may have different periods. */
struct rank_point {
	int64_t mpi_rank;
	double self, total, in_mpi; /* the last is a part of the total */
};

struct rank_points {
	struct rank_point *items; /* by rank */
	uint32_t count, capacity;
};

/* Fills zeroed points with the cost that a row of the slice has on each rank of one side or, for a row of
 * NULL, with the ranks' totals. They stay empty if that side's run is NULL, or lacks the table or the
 * counter. */
int rank_tables_read_function(struct rank_points *points, const struct run *run, enum side side,
			      const struct slice *slice, const struct graph_row *row, struct error *err);

#endif
