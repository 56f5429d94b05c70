/* peers.h - what one thread has sent to each rank, for the fact mpi-peers of ipp-dump(5). Signal-safe. */
#ifndef LIB_MODES_MPI_PEERS_H
#define LIB_MODES_MPI_PEERS_H

#include "lib/base/base.h"

struct mpi_peers;

/* Adds one message, inside the recorder's guard. *peers starts as NULL. Returns false without memory. */
bool mpi_peers_add(struct mpi_peers **peers, uint32_t rank, uint64_t bytes);

/* `peers` may be null. */
void mpi_peers_clear(struct mpi_peers *peers);
void mpi_peers_write(const struct mpi_peers *peers);

#endif
