/* ranks-uneven.c - ranks that compute 1, 2, 3... quarters of a second, and wait for each other. */
#include <mpi.h>

#include "t/subjects/subject.h"

static FRAME void uneven(int rank)
{
	compute(0.25 * (rank + 1));
}

static FRAME void even(void)
{
	compute(0.1);
}

int main(int argc, char **argv)
{
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	even();
	uneven(rank);
	MPI_Barrier(MPI_COMM_WORLD);
	return MPI_Finalize();
}
