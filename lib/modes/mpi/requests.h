/* requests.h - follows transfers from the call that describes them to those that start and complete them.
 * Persistent requests are always followed, and all others only for a trace. These call MPI. */
#ifndef LIB_MODES_MPI_REQUESTS_H
#define LIB_MODES_MPI_REQUESTS_H

#include "lib/modes/mpi/handles.h"

/* A request as it was before the call, which may change or free it. */
struct mpi_request {
	mpi_handle handle;
	struct mpi_note note;
};

struct mpi_transfers {
	/* What the call has sent or started: `count` items, of which those with has_buffer count. */
	struct mpi_request *items;
	size_t count;

	/* The rest is private to requests.c. */
	struct mpi_request only;
	struct mpi_scratch scratch;
	uint64_t status[MPI_STATUS_MOST_BYTES / sizeof(uint64_t)];
};

/* Comes before MPI sees the call. For a trace, it replaces MPI_STATUS_IGNORE among the arguments. */
void mpi_requests_before(const struct mpi_call *call, struct mpi_transfers *transfers);

/* After a call that has failed, MPI is asked nothing. */
void mpi_requests_after(const struct mpi_call *call, struct mpi_transfers *transfers, bool has_failed);

/* Gives back the memory of `items`. */
void mpi_requests_release(const struct mpi_call *call, const struct mpi_transfers *transfers);

/* Forgets the handle that a call is about to free, and returns it. This is needed even for a call that is not
 * recorded. */
mpi_handle mpi_requests_forget(const struct mpi_call *call);

#endif
