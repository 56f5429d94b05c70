/* bytes.h - the size of a call's send buffer. */
#ifndef LIB_MODES_MPI_BYTES_H
#define LIB_MODES_MPI_BYTES_H

#include "lib/modes/mpi/call.h"

/* Both call MPI, and are for a call that has succeeded, so that its arguments are known to be valid. They
 * read only the arguments that are significant on this rank. */

/* Returns whether the call has a send buffer on this rank, and if so stores its size. With MPI_IN_PLACE, that
 * is the part of the receive buffer which stands for it. What goes to MPI_PROC_NULL does not count. */
bool mpi_bytes_sent(const struct mpi_call *call, uint64_t *bytes);

/* The size of the receive buffer of MPI_Isendrecv() or its kin. */
uint64_t mpi_bytes_receivable(const struct mpi_call *call);

#endif
