/* functions.h - the functions of MPI that --mpi records, and what their arguments mean. */
#ifndef LIB_MODES_MPI_FUNCTIONS_H
#define LIB_MODES_MPI_FUNCTIONS_H

#include "lib/modes/traffic/traffic.h"

enum { MPI_MOST_ARGUMENTS = 13, MPI_MOST_FUNCTIONS = 448 };

enum mpi_kind {
	/* These are local, and are followed but not recorded. */
	KIND_FREE_TYPE,
	KIND_NEW_HANDLER,

	/* These send nothing of their own. */
	KIND_PLAIN,
	KIND_RECEIVE,
	KIND_PROBE,
	KIND_COMPLETE, /* MPI_Wait(), MPI_Test() and their kin */
	KIND_START,
	KIND_CONSTRUCT, /* makes a communicator */
	KIND_DUPLICATE, /* makes one with the members of another */
	KIND_FREE_COMM,
	KIND_FREE_REQUEST,
	KIND_FREE_WINDOW,

	/* These send to one rank. The first may also receive. */
	KIND_SEND,
	KIND_PARTITIONED,
	KIND_ONE_SIDED,

	/* The collectives, by the shape of their send buffer. */
	KIND_REDUCE,
	KIND_BCAST,
	KIND_GATHER,
	KIND_SCATTER, /* with a root, or from all to all */
	KIND_REDUCE_SCATTER,
	KIND_NEIGHBOR_ALLTOALL,
};

/* X(role, its letter in a signature). A plural is an array, with one item for each rank or request. */
// clang-format off
#define MPI_ROLES(X) \
	X(BUFFER, 'b') X(COUNT, 'n') X(COUNTS, 'v') X(TYPE, 't') X(TYPES, 'w') X(PARTITIONS, 'p') \
	X(RECEIVE_COUNT, 'N') X(RECEIVE_COUNTS, 'V') X(RECEIVE_TYPE, 'T') X(RECEIVE_TYPES, 'W') \
	X(DESTINATION, 'd') X(TAG, 'g') X(SOURCE, 'D') X(RECEIVE_TAG, 'G') X(ROOT, 'r') X(OPERATION, 'o') \
	X(COMM, 'c') X(WINDOW, 'y') X(NEW_COMM, 'x') X(FREED, 'z') X(MESSAGE, 'm') X(HANDLER, 'h') \
	X(NEW_REQUEST, 'q') X(NEW_PERSISTENT, 'P') X(REQUEST_COUNT, 'k') X(REQUESTS, 'Q') \
	X(FLAG, 'f') X(INDEX, 'i') X(DONE_COUNT, 'K') X(INDICES, 'I') X(STATUS, 's') X(STATUSES, 'S')
// clang-format on

#define MPI_ROLE_NAME(name, letter) ARG_##name,
enum mpi_role { MPI_ROLES(MPI_ROLE_NAME) ARG_ROLES };

struct mpi_function {
	struct traffic_name name; /* MPI_Send; PMPI_Send begins one byte earlier */
	uint8_t kind, arity;
	bool is_large;             /* its counts are MPI_Count and not int */
	uint8_t places[ARG_ROLES]; /* 1 for the first argument, or 0 if none has that role */
};

extern HIDDEN struct mpi_function mpi_functions[MPI_MOST_FUNCTIONS];

/* Fills mpi_functions, and returns their number. */
unsigned mpi_functions_start(void);

#endif
