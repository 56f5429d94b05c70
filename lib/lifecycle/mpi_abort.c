/* mpi_abort.c - writes the last dump in MPI_Abort(), which asks the launcher to kill every rank, the caller
 * among them. */
#include "lib/lifecycle/lifecycle.h"
#include "lib/loader/exports.h"
#include "lib/process/next.h"
#include "lib/process/process.h"

#include <unistd.h>

/* A communicator is an int in MPICH and a pointer in Open MPI. Either is passed in one register. */
typedef int abort_function(uintptr_t communicator, int status);

void mpi_abort_start(void)
{
	static const char *const names[] = { "MPI_Abort", "PMPI_Abort" };

	if (!process.profiled || !process.job.has_rank)
		exports_withdraw(names, COUNT(names));
}

static int abort_job(const char *name, uintptr_t communicator, int status, const void *caller)
{
	abort_function *next = next_search(name, caller);

	exit_early("MPI_Abort");
	if (!next) /* a weak reference has found the hook, in a program without MPI */
		_exit(status);
	return next(communicator, status);
}

EXPORT abort_function MPI_Abort, PMPI_Abort;

int MPI_Abort(uintptr_t communicator, int status)
{
	return abort_job(__func__, communicator, status, __builtin_return_address(0));
}

/* Fortran's bindings call this one. */
int PMPI_Abort(uintptr_t communicator, int status)
{
	return abort_job(__func__, communicator, status, __builtin_return_address(0));
}
