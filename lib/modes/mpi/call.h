/* call.h - one call of MPI on its way through the hook, and what a thread keeps between its calls. */
#ifndef LIB_MODES_MPI_CALL_H
#define LIB_MODES_MPI_CALL_H

#include "lib/modes/mpi/functions.h"
#include "lib/modes/mpi/library.h"

/* A call in progress that has gone to a PMPI tool. `sp` is its caller's, or 0 if there is no such call. */
struct mpi_tool_call {
	uintptr_t sp;
	unsigned entry;
};

/* A call in progress whose entry is in the trace. */
struct mpi_traced_call {
	uintptr_t sp;
	uint32_t site;
};

struct mpi_scratch {
	void *memory;
	size_t size;
};

struct mpi_thread {
	struct thread *thread;
	uint32_t number; /* the thread's */
	uint32_t traced_count;
	uint32_t translations; /* of ranks, so far */
	struct mpi_tool_call in_tool;
	struct known_rank *known_ranks; /* see ranks.c */
	struct mpi_scratch scratch;     /* see requests.c */
	struct mpi_traced_call traced[8];
};

struct mpi_call {
	struct mpi_function *function;
	uintptr_t *arguments;
	struct mpi_thread *self;
	uint64_t frees; /* see handles.h */
	uint64_t begin_ticks, end_ticks;
	bool is_traced; /* its entry is in the trace */
};

INLINE bool mpi_has(const struct mpi_call *call, enum mpi_role role)
{
	return call->function->places[role];
}

/* The function must have an argument in that role. */
INLINE uintptr_t *mpi_argument(const struct mpi_call *call, enum mpi_role role)
{
	return &call->arguments[call->function->places[role] - 1];
}

INLINE int mpi_int(const struct mpi_call *call, enum mpi_role role)
{
	return (int)*mpi_argument(call, role);
}

INLINE mpi_handle mpi_handle_in(const struct mpi_call *call, enum mpi_role role)
{
	return mpi_handle_of(*mpi_argument(call, role));
}

/* These read through an argument that is a pointer. */
INLINE int mpi_int_behind(const struct mpi_call *call, enum mpi_role role)
{
	return *(const int *)*mpi_argument(call, role);
}

INLINE mpi_handle mpi_handle_behind(const struct mpi_call *call, enum mpi_role role)
{
	return mpi_handle_at(*mpi_argument(call, role), 0);
}

/* Whether a call that has succeeded was a poll that found nothing. */
INLINE bool mpi_found_nothing(const struct mpi_call *call)
{
	return mpi_has(call, ARG_FLAG)
		       ? !mpi_int_behind(call, ARG_FLAG)
		       : mpi_has(call, ARG_DONE_COUNT) && !mpi_int_behind(call, ARG_DONE_COUNT);
}

#endif
