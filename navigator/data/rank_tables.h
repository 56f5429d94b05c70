/* rank_tables.h - reads the tables that say how cost is spread over MPI ranks. */
#ifndef NAVIGATOR_DATA_RANK_TABLES_H
#define NAVIGATOR_DATA_RANK_TABLES_H

#include "navigator/data/store.h"

struct spread_rank {
	int64_t number;
	bool has_tree;
	const char *value; /* the number as text */
};

/* Fills and finishes a zeroed ranking with one rank's functions, which have no edges. */
int spread_read_rank(struct ranking *ranking, const struct run *run, uint32_t counter, int64_t mpi_rank,
		     struct error *err);

/* Amounts are in the counter's unit. */
struct spread_point {
	int64_t mpi_rank;
	double self, total, in_mpi; /* the last is a part of the total */
};

struct spread {
	struct spread_point *items; /* by rank */
	uint32_t count, capacity;
};

/* Fills a zeroed spread with a function's cost on each rank of that side or, for NULL, with the ranks'
 * totals. It stays empty if the side has no such table or counter. */
int spread_read_function(struct spread *spread, struct store *store, enum side side, const char *counter,
			 const struct row *function, struct error *err);

#endif
