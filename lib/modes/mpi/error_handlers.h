/* error_handlers.h - tells whether a call has failed although it returns MPI_SUCCESS. A handler of the
 * program's may clear the error's code, and newer releases of MPICH return success whenever such a handler
 * has returned. So MPI is given a spare entry of entries.h in place of each handler. */
#ifndef LIB_MODES_MPI_ERROR_HANDLERS_H
#define LIB_MODES_MPI_ERROR_HANDLERS_H

#include "lib/modes/mpi/entries.h"

/* How many errors the thread's handlers have been called for. */
extern HIDDEN THREAD_LOCAL unsigned mpi_errors_handled;

/* Set if there were more handlers than entries. No call's arguments can then be trusted. */
extern HIDDEN _Atomic bool mpi_errors_may_hide;

/* Returns the function that MPI is to get in place of `handler`. */
uintptr_t mpi_error_handler_wrap(uintptr_t handler);

/* Runs the handler of an entry from MPI_FIRST_HANDLER_ENTRY on. */
void mpi_error_handler_run(unsigned entry, const uintptr_t *arguments);

#endif
