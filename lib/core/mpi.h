/* mpi.h - the hook for MPI_Abort(), which asks the launcher to kill every rank, the caller among them. */
#ifndef LIB_CORE_MPI_H
#define LIB_CORE_MPI_H

/* Hides the hook from any process but a profiled rank: others may look for the symbol to learn whether they
 * have MPI. */
void mpi_start(void);

#endif
