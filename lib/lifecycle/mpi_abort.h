/* mpi_abort.h - the hook for MPI_Abort(), which asks the launcher to kill every rank, the caller among them.
 */
#ifndef LIB_LIFECYCLE_MPI_ABORT_H
#define LIB_LIFECYCLE_MPI_ABORT_H

/* Hides the hook from any process but a profiled rank: others may look for the symbol to learn whether they
 * have MPI. */
void mpi_start(void);

#endif
