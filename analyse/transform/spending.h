/* spending.h - tells from a stack what a thread's time was spent on. */
#ifndef ANALYSE_TRANSFORM_SPENDING_H
#define ANALYSE_TRANSFORM_SPENDING_H

#include "analyse/model/profile.h"

#define MARKER_OPENMP_BARRIER "[OpenMP barrier]"
#define MARKER_OPENMP_CRITICAL "[OpenMP critical]"
#define MARKER_OPENMP_IDLE "[OpenMP idle]"

enum __attribute__((packed)) spending {
	SPENT_COMPUTING,
	SPENT_IN_KERNEL, /* for none of the purposes below */
	SPENT_ALLOCATING,
	SPENT_IN_IO,
	SPENT_QUEUED, /* ready to run, but without a CPU */
	SPENT_IN_MPI,
	SPENT_STARTING_MPI, /* in MPI_Init() and MPI_Finalize() */
	SPENT_AT_BARRIER,   /* this and the next two are OpenMP's */
	SPENT_AT_CRITICAL,
	SPENT_IDLE,
	SPENT_AT_LOCK,
	SPENT_WAITING,   /* for anything else */
	SPENT_UNSEEN,    /* no mode has recorded it; no stack has this */
	SPENT_BY_HELPER, /* in a thread that an MPI library has started for itself */
	SPENT_BY_PROFILER,
	SPENDINGS
};

/* Returns, for free(), what each node's stack says. */
enum spending *spending_of_nodes(const struct profile *profile);

/* Adds what the state says, which may be NULL. */
enum spending spending_in_state(enum spending of_stack, const char *state);

/* Returns, for free(), to which part of a rank's costs in this counter each node belongs. Only time can be
 * idle. */
enum cost_part *spending_cost_parts(const struct profile *profile, const struct counter *counter);

static inline bool spending_is_mpi(enum spending spending)
{
	return spending == SPENT_IN_MPI || spending == SPENT_STARTING_MPI;
}

static inline bool spending_is_openmp_wait(enum spending spending)
{
	return spending >= SPENT_AT_BARRIER && spending <= SPENT_IDLE;
}

#endif
