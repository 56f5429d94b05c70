/* mpi-traffic.c - the subject of the samples in formats/traffic. Rank r sends three messages of 1000 * (r +
 * 1) bytes to the next, and writes ten records of 100 bytes to a file of its own. */
#include "ipp.h"

#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static char out[4000], in[4000];

static void exchange(int rank, int size)
{
	for (int i = 0; i < 3; i++)
		MPI_Sendrecv(out, 1000 * (rank + 1), MPI_CHAR, (rank + 1) % size, 0, in, sizeof(in), MPI_CHAR,
			     MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static int save(int rank)
{
	char name[32];

	snprintf(name, sizeof(name), "out.%d", rank);
	int fd = open(name, O_RDWR | O_CREAT | O_TRUNC, 0600), failures = 0;
	for (int i = 0; i < 10; i++)
		failures += write(fd, out, 100) != 100;
	return failures || fsync(fd) || pread(fd, in, 1000, 0) != 1000 || close(fd);
}

int main(int argc, char **argv)
{
	int rank, size;

	MPI_Init(&argc, &argv);
	ipp_start(); /* not earlier, since MPI_Init reads many of the machine's files */
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	exchange(rank, size);
	int failed = save(rank);
	ipp_stop();
	MPI_Finalize();
	return failed;
}
