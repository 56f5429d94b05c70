/* mpi-costs.c - for t/bench/mpi.bench: prints the nanoseconds that some calls of MPI take in one rank, twelve
 * frames deep. Each figure is the best of many short rounds. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 60, CALLS = 4000, DEPTH = 12 };

static MPI_Comm comm;
static MPI_Request pending, persistent[2];
static double out[8], in[8];
static int flag;

// NOLINTBEGIN(clang-analyzer-optin.mpi.*)
static void iprobe(void)
{
	MPI_Iprobe(0, 1, comm, &flag, MPI_STATUS_IGNORE);
}

static void test(void)
{
	MPI_Test(&pending, &flag, MPI_STATUS_IGNORE);
}

static void allreduce(void)
{
	MPI_Allreduce(out, in, 8, MPI_DOUBLE, MPI_SUM, comm);
}

static void sendrecv(void)
{
	MPI_Sendrecv(out, 8, MPI_DOUBLE, 0, 0, in, 8, MPI_DOUBLE, 0, 0, comm, MPI_STATUS_IGNORE);
}

static void startall(void)
{
	MPI_Startall(2, persistent);
	MPI_Waitall(2, persistent, MPI_STATUSES_IGNORE);
}

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static double measure(void (*call)(void), int depth)
{
	volatile double best = 1e18; /* so that each level keeps its frame */

	if (depth)
		best = measure(call, depth - 1);
	for (int round = 0; !depth && round < ROUNDS; round++) {
		double took = -now_ns();

		for (int i = 0; i < CALLS; i++)
			call();
		took = (took + now_ns()) / CALLS;
		best = took < best ? took : best;
	}
	return best;
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Comm_dup(MPI_COMM_WORLD, &comm);
	MPI_Irecv(in, 8, MPI_DOUBLE, 0, 1, comm, &pending);
	MPI_Recv_init(in, 8, MPI_DOUBLE, 0, 2, comm, &persistent[0]);
	MPI_Send_init(out, 8, MPI_DOUBLE, 0, 2, comm, &persistent[1]);
	printf("MPI_Iprobe %.1f\n", measure(iprobe, DEPTH));
	printf("MPI_Test %.1f\n", measure(test, DEPTH));
	printf("MPI_Allreduce %.1f\n", measure(allreduce, DEPTH));
	printf("MPI_Sendrecv %.1f\n", measure(sendrecv, DEPTH));
	printf("MPI_Startall,Waitall %.1f\n", measure(startall, DEPTH) / 2);
	MPI_Cancel(&pending);
	MPI_Wait(&pending, MPI_STATUS_IGNORE);
	MPI_Request_free(&persistent[0]);
	MPI_Request_free(&persistent[1]);
	MPI_Finalize();
	return 0;
}
// NOLINTEND(clang-analyzer-optin.mpi.*)
