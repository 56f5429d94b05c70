/* communicators.h - names a communicator alike in all its processes, for the trace, without sending anything.
 * The name is the list of members, and a serial number among the communicators with that list. All members
 * take part in making each of those, and so they count alike. */
#ifndef LIB_MODES_MPI_COMMUNICATORS_H
#define LIB_MODES_MPI_COMMUNICATORS_H

#include "lib/modes/mpi/handles.h"

/* Follows a constructor that has succeeded. It calls MPI. */
void mpi_comm_note_new(const struct mpi_call *call);

/* The name of the call's communicator. It may call MPI. `members` is 0, after a warning, if there is none. */
struct mpi_comm mpi_comm_of(const struct mpi_call *call);

/* Puts a list of members into the trace unless it is there, under the rules of trace_enter(). Returns false
 * if the trace is full. */
bool mpi_comm_define(uint32_t members);

#endif
