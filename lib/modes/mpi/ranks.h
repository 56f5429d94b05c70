/* ranks.h - translates ranks to those of MPI_COMM_WORLD. These call MPI. */
#ifndef LIB_MODES_MPI_RANKS_H
#define LIB_MODES_MPI_RANKS_H

#include "lib/modes/mpi/call.h"

/* Replaces `count` ranks of a group by the world's, each of which may be MPI_UNDEFINED. `get_group` is the
 * query that gives the group of `handle`. Returns false if there is no MPI_COMM_WORLD, as with sessions. */
bool mpi_ranks_translate(int (*get_group)(mpi_handle, mpi_handle *), mpi_handle handle, int count,
			 const int *ranks, int *world_ranks);

/* The world's rank for the destination of a point-to-point or one-sided call that has succeeded. Returns a
 * negative number, and warns, if it has none. */
int mpi_ranks_destination(const struct mpi_call *call);

#endif
