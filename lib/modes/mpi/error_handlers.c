/* error_handlers.c - gives each distinct handler an entry of its own, for good. */
#include "lib/modes/mpi/error_handlers.h"

#include "lib/process/log.h"

THREAD_LOCAL unsigned mpi_errors_handled;
_Atomic bool mpi_errors_may_hide;

static _Atomic uintptr_t handlers[MPI_ENTRIES - MPI_FIRST_HANDLER_ENTRY];

uintptr_t mpi_error_handler_wrap(uintptr_t handler)
{
	const uintptr_t first = (uintptr_t)mpi_entries + (size_t)MPI_FIRST_HANDLER_ENTRY * MPI_ENTRY_BYTES;

	if (!handler || handler - first < COUNT(handlers) * MPI_ENTRY_BYTES) /* as when a tool passes it on */
		return handler;
	for (size_t i = 0; i < COUNT(handlers); i++) {
		uintptr_t found = 0;

		if (atomic_compare_exchange_strong(&handlers[i], &found, handler) || found == handler)
			return first + i * MPI_ENTRY_BYTES;
	}
	mpi_errors_may_hide = true;
	log_warning(
		"MPI_BYTES and the trace lack later messages, since the program has too many error handlers");
	return handler;
}

/* Each MPI adds a few words of its own to the standard's two arguments. */
void mpi_error_handler_run(unsigned entry, const uintptr_t *a)
{
	void (*handler)(uintptr_t, uintptr_t, ...) = (void *)handlers[entry - MPI_FIRST_HANDLER_ENTRY];

	mpi_errors_handled++;
	handler(a[0], a[1], a[2], a[3], a[4], a[5]);
}
