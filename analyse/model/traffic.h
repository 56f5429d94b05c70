/* traffic.h - the counters of ipp --mpi and ipp --io. */
#ifndef ANALYSE_MODEL_TRAFFIC_H
#define ANALYSE_MODEL_TRAFFIC_H

#include "analyse/model/records.h"

/* Each mode's time comes first, and its other counters follow. */
enum traffic {
	TRAFFIC_MPI_TIME,
	TRAFFIC_MPI_BYTES,
	TRAFFIC_IO_TIME,
	TRAFFIC_IO_READ,
	TRAFFIC_IO_WRITTEN,
	TRAFFIC_IO_OPENS,
	TRAFFIC_IO_SYNCS,
	TRAFFICS
};

struct traffic_counter {
	const char *name;
	const char *event;   /* what its count is of, in the singular */
	const char *meaning; /* of its value, as a heading */
	const char *column;  /* the title under which a table of another counter shows it, or NULL */
	enum unit unit;
};

extern const struct traffic_counter traffic_counters[TRAFFICS];

/* Returns TRAFFICS for any other counter. */
enum traffic traffic_of_counter(const char *name);

/* Whether both counters are of ipp --mpi, or both of ipp --io. */
bool traffic_shares_mode(const char *counter, const char *other);

/* Returns the time of the counter's mode. */
static inline enum traffic traffic_time_of(enum traffic traffic)
{
	return traffic < TRAFFIC_IO_TIME ? TRAFFIC_MPI_TIME : TRAFFIC_IO_TIME;
}

#endif
