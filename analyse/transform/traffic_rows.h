/* traffic_rows.h - sums the counters of ipp --mpi or ipp --io by call, by calling function or by file. */
#ifndef ANALYSE_TRANSFORM_TRAFFIC_ROWS_H
#define ANALYSE_TRANSFORM_TRAFFIC_ROWS_H

#include "analyse/model/traffic.h"
#include "analyse/transform/view_spec.h"

/* What tells rows apart. With none of these there is one row, the total. */
enum traffic_key { TRAFFIC_BY_CALL = 1, TRAFFIC_BY_CLIENT = 2, TRAFFIC_BY_PATH = 4 };

struct traffic_row {
	const struct function *call, *client; /* see clients.h; NULL where unknown or not asked for */
	const struct function *in_mpi; /* with the client: the call of MPI that has done this I/O, or NULL */
	const char *path;
	/* The members above are the key. */
	struct cost costs[TRAFFICS]; /* in the counters' units */
};

struct traffic_rows {
	TABLE(struct traffic_row) all;
};

/* The calls of one mode. It borrows the spec's profile. */
struct traffic_calls {
	const struct profile *profile;
	enum traffic time; /* TRAFFIC_MPI_TIME or TRAFFIC_IO_TIME */
	struct view view;
	uint32_t *clients, *mpi_entries; /* functions or 0, by node of the view */
};

/* The spec's run must have the counter `time`, and its keys and baseline are ignored. Call
 * traffic_calls_close() even after a failure. */
int traffic_calls_open(struct traffic_calls *calls, const struct view_spec *spec, enum traffic time,
		       struct error *err);
void traffic_calls_close(struct traffic_calls *calls);

/* Returns the rows for some bits of enum traffic_key, with the most time first. The caller frees `all` with
 * table_free(). */
struct traffic_rows traffic_rows_find(const struct traffic_calls *calls, unsigned keys);

#endif
