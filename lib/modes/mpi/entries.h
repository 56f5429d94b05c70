/* entries.h - the code to which the host's slots for MPI's functions are pointed. Each entry only passes on
 * its own number, so that hundreds of functions share one hook. Each CPU has a file entries_CPU.c. */
#ifndef LIB_MODES_MPI_ENTRIES_H
#define LIB_MODES_MPI_ENTRIES_H

#include "lib/modes/mpi/functions.h"

/* Entry 2 * i stands for the plain name of mpi_functions[i], and the next for its PMPI_ name. The last ones
 * are for error_handlers.h. */
enum { MPI_ENTRY_BYTES = 16, MPI_FIRST_HANDLER_ENTRY = 2 * MPI_MOST_FUNCTIONS, MPI_ENTRIES = 1024 };

_Static_assert(MPI_ENTRIES == 1024 && MPI_FIRST_HANDLER_ENTRY < MPI_ENTRIES && MPI_MOST_ARGUMENTS == 13,
	       "the assembly has these numbers");

extern HIDDEN const char mpi_entries[];

/* How many arguments come in registers. */
#ifdef __x86_64__
enum { MPI_REGISTER_ARGUMENTS = 6 };
#else
enum { MPI_REGISTER_ARGUMENTS = 8 };
#endif

/* Each entry calls this, and returns its result. `arguments` has room for MPI_MOST_ARGUMENTS, and holds those
 * that came in registers; the others begin at `sp`. The last three are the caller's struct position. */
HIDDEN int mpi_hook(uintptr_t *arguments, unsigned entry, uintptr_t pc, uintptr_t sp, uintptr_t fp);

#endif
