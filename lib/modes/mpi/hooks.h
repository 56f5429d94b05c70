/* hooks.h - points the host's slots for MPI's functions at the entries of entries.h. */
#ifndef LIB_MODES_MPI_HOOKS_H
#define LIB_MODES_MPI_HOOKS_H

#include "lib/loader/redirect.h"
#include "lib/modes/mpi/entries.h"
#include "lib/modes/mpi/library.h"

/* By entry. `next` is MPI's function, or a PMPI tool's wrapper of it. */
extern HIDDEN struct redirect mpi_hooks[MPI_FIRST_HANDLER_ENTRY];

void mpi_hooks_start(void);

INLINE bool mpi_hooks_is_tool(unsigned entry)
{
	return !range_holds(&mpi.code, (uintptr_t)mpi_hooks[entry].next);
}

/* Warns of the calls that may have been missed. `has_calls` tells whether any was seen. Signal-safe. */
void mpi_hooks_review(bool has_calls);

#endif
