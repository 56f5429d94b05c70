/* bindings.h - recognises the libraries that turn Fortran's calls of MPI into C's. Signal-safe. */
#ifndef LIB_MODES_MPI_BINDINGS_H
#define LIB_MODES_MPI_BINDINGS_H

#include "lib/base/arch.h"

/* Steps outwards from a hook's caller while that is in such a library, and returns where it arrives. It stops
 * early at a frame that has no quick rule. */
struct position mpi_bindings_skip(struct position caller);

#endif
