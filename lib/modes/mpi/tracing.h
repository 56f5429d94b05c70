/* tracing.h - logs MPI's calls and messages for --trace. Call these only if trace_profiler.is_on, and outside
 * any recorder's guard. */
#ifndef LIB_MODES_MPI_TRACING_H
#define LIB_MODES_MPI_TRACING_H

#include "lib/modes/mpi/handles.h"
#include "lib/modes/regions/trace.h"

/* Sets call->begin_ticks and call->is_traced. `sp` is the caller's. */
void mpi_trace_enter(struct mpi_call *call, uintptr_t sp);

/* Logs the exit at call->end_ticks, if the entry was logged. */
void mpi_trace_exit(const struct mpi_call *call, uintptr_t sp, bool found_nothing);

/* Logs one step in the life of a message, within a call that is traced. */
void mpi_trace_message(const struct mpi_call *call, enum trace_message_kind kind,
		       const struct mpi_note *note);

#endif
