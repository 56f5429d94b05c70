/* mpi-tool.c - a PMPI tool, which makes calls of its own under both names. */
#include <mpi.h>
#include <stdio.h>

static int calls;

// NOLINTBEGIN(clang-analyzer-optin.mpi.*)
int MPI_Ssend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
	MPI_Request request;

	calls++;
	return MPI_Issend(buffer, count, type, to, tag, comm, &request)
		       ?: PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

int MPI_Allreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
	calls++;
	return PMPI_Allreduce(from, to, count, type, op, comm);
}

int MPI_Comm_free(MPI_Comm *comm)
{
	calls++;
	return PMPI_Comm_free(comm);
}

int MPI_Finalize(void)
{
	PMPI_Allreduce(MPI_IN_PLACE, &calls, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	printf("the tool saw %d calls\n", calls);
	return PMPI_Finalize();
}
// NOLINTEND(clang-analyzer-optin.mpi.*)
