/* Rank 2 takes longest to assemble, and so waits least; only rank 0 writes.
 * Each rank prints the milliseconds that its assembly really took. */
#include "lib/ipp.h"

#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static void assemble(int rank)
{
	IPP_FUNC_GROUP("assembly")
	double start = MPI_Wtime();

	usleep(rank == 2 ? 600000 : rank == 1 ? 50000 : 250000);
	printf("%d %f\n", rank, 1e3 * (MPI_Wtime() - start));
}

int main(int argc, char **argv)
{
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Barrier(MPI_COMM_WORLD);
	IPP_BEGIN_GROUP(step, "solver")
	assemble(rank);
	IPP_BEGIN_GROUP(barrier, "mpi")
	MPI_Barrier(MPI_COMM_WORLD);
	IPP_END()
	IPP_END()
	if (rank == 0) {
		IPP_BEGIN_GROUP(output, "io")
		usleep(20000);
	}
	return MPI_Finalize();
}
