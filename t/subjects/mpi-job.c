/* mpi-job.c - ranks that each leak 1000 bytes more than the one before, and then end as argv[1] says. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *volatile kept;

static __attribute__((noinline)) void leak_by_rank(int rank)
{
	kept = malloc(1000 * ((size_t)rank + 1));
	kept = NULL;
}

int main(int argc, char **argv)
{
	const char *end = argc > 1 ? argv[1] : "finalize";
	int rank, sum;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	leak_by_rank(rank);
	MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	if (!strcmp(end, "abort") && rank == 1)
		MPI_Abort(MPI_COMM_WORLD, 7);
	if (!strcmp(end, "wait")) {
		printf("%d\n", getpid());
		fflush(stdout);
	}
	while (strcmp(end, "finalize") != 0)
		pause();
	if (rank == 0)
		printf("sum %d\n", sum);
	return MPI_Finalize();
}
