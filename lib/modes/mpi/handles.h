/* handles.h - what ipp remembers of MPI's handles, which MPI reuses once they are freed. Any thread may call.
 */
#ifndef LIB_MODES_MPI_HANDLES_H
#define LIB_MODES_MPI_HANDLES_H

#include "lib/modes/mpi/call.h"

/* Each communicator, window or datatype that is freed takes the next number, before MPI sees the call. The
 * slot for its handle keeps that number until another handle needs the slot. */
enum { MPI_FREED_BITS = 10 };

struct mpi_freed {
	_Atomic mpi_handle handle;
	_Atomic uint64_t number;
};

extern HIDDEN _Atomic uint64_t mpi_frees;
extern HIDDEN struct mpi_freed mpi_freed[1 << MPI_FREED_BITS];

INLINE struct mpi_freed *mpi_freed_slot(mpi_handle handle)
{
	return &mpi_freed[handle * GOLDEN_RATIO >> (64 - MPI_FREED_BITS)];
}

void mpi_note_free(mpi_handle handle);

bool mpi_warn_of_free(void);

/* Whether MPI may still be asked about a handle that `call` has used. Another thread or a callback may have
 * freed it while the call ran, and this then warns. */
INLINE bool mpi_is_alive(const struct mpi_call *call, mpi_handle handle)
{
	const struct mpi_freed *slot = mpi_freed_slot(handle);

	return likely(load_acquire(&mpi_frees) == call->frees) || slot->number <= call->frees ||
	       slot->handle != handle || mpi_warn_of_free();
}

/* A communicator in a form that all its members agree on; see communicators.h. */
struct mpi_comm {
	uint32_t members, serial;
};

/* A transfer of data. Notes on communicators and on matched messages use only `comm` and `number`. */
struct mpi_note {
	uint64_t bytes;
	uint64_t number; /* of the traced message that is under way, or 0 */
	struct mpi_comm comm;
	int peer, tag;  /* as the call gives them */
	int world_peer; /* the receiver's rank in MPI_COMM_WORLD; negative for a collective, or if unknown */
	bool is_kept;   /* it has come from the table */
	bool has_buffer, is_receive, is_persistent;
	bool lacks_status; /* the receive is described here, and not by its status */
};

enum mpi_handle_kind { HANDLE_REQUEST = 1, HANDLE_COMM, HANDLE_MESSAGE };

/* Stores `note` under a handle, or with NULL removes what is there. Returns the earlier note, or zeros. */
struct mpi_note mpi_notes_swap(enum mpi_handle_kind kind, mpi_handle handle, const struct mpi_note *note);

/* Returns zeros if there is no note. */
struct mpi_note mpi_notes_get(enum mpi_handle_kind kind, mpi_handle handle);

/* Notes that the message with this number is complete, and returns whether that is news. Another thread may
 * already have been given the same handle for another message. */
bool mpi_notes_complete(mpi_handle request, uint64_t number);

#endif
