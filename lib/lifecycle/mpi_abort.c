/* mpi_abort.c - writes the last dump in MPI_Abort(), which asks the launcher to kill every rank, the caller
 * among them. Nothing is exported, since a program may look for the name to learn whether it has MPI.
 * Programs often call this from a signal handler. */
#include "lib/base/arch.h"
#include "lib/lifecycle/lifecycle.h"
#include "lib/loader/plugins.h"
#include "lib/loader/redirect.h"
#include "lib/process/process.h"

#include <stdlib.h>

static USED void *before_abort(struct forwarded_call *call);
static USED void *before_profiled_abort(struct forwarded_call *call);
ARCH_FORWARDER(redirected_mpi_abort, before_abort);
ARCH_FORWARDER(redirected_pmpi_abort, before_profiled_abort);

/* Fortran's bindings call the second. */
static struct redirect aborts[] = { { "MPI_Abort", .hook = (void *)redirected_mpi_abort },
				    { "PMPI_Abort", .hook = (void *)redirected_pmpi_abort } };

static void *end_with(const struct redirect *function, const struct forwarded_call *call)
{
	exit_early("MPI_Abort");
	return function->next ?: plugins_look_up(function->name, call->caller.pc) ?: (void *)abort;
}

static void *before_abort(struct forwarded_call *call)
{
	return end_with(&aborts[0], call);
}

static void *before_profiled_abort(struct forwarded_call *call)
{
	return end_with(&aborts[1], call);
}

void mpi_abort_start(void)
{
	static struct redirect_set set = { aborts, .count = COUNT(aborts) };

	if (process.job.has_rank)
		redirect_add(&set);
}
