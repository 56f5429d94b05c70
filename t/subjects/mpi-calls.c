/* mpi-calls.c SCENE - MPI's calls with known sizes, for four ranks unless a scene says otherwise. Each scene
 * checks what it is given, and t/640-mpi-calls.t says what ipp must record. */
#include "ipp.h"

#include <errno.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FRAME static __attribute__((noipa, optimize("no-optimize-sibling-calls"))) void
#define WORLD MPI_COMM_WORLD
#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d\n", __LINE__), abort()))

/* For arguments that MPI must not look at on this rank. */
#define WILD ((void *)8)
#define NO_TYPE MPI_DATATYPE_NULL

// NOLINTBEGIN(clang-analyzer-optin.mpi.*,misc-unused-parameters)
static int rank, size, next, previous, out[4096], in[4096];
static const int rising[] = { 1, 2, 3, 4 }, places[] = { 0, 16, 32, 48 };

FRAME points(void)
{
	static char attached[65536];
	MPI_Request requests[4];
	MPI_Status status;
	MPI_Message message;
	int done = 0, index, indices[4];
	void *detached;

	out[0] = rank;
	MPI_Sendrecv(out, 10, MPI_INT, next, 1, in, 99, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
	EXPECT(in[0] == previous && status.MPI_SOURCE == previous && status.MPI_TAG == 1);
	MPI_Barrier(WORLD);
	MPI_Sendrecv_replace(in, 3, MPI_INT, previous, 2, next, 2, WORLD, MPI_STATUS_IGNORE);
	MPI_Send(out, 1000, MPI_INT, MPI_PROC_NULL, 0, WORLD);
	MPI_Recv(in, 1000, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);

	/* Two messages of one tag, whose receives are completed in the other order. */
	MPI_Irecv(in, 99, MPI_INT, previous, 3, WORLD, &requests[0]);
	MPI_Irecv(in + 99, 99, MPI_INT, previous, 3, WORLD, &requests[1]);
	MPI_Isend(out, 5, MPI_INT, next, 3, WORLD, &requests[2]);
	MPI_Isend(out, 0, MPI_INT, next, 3, WORLD, &requests[3]);
	MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
	MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
	MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);

	MPI_Buffer_attach(attached, sizeof(attached));
	MPI_Bsend(out, 7, MPI_INT, next, 4, WORLD);
	MPI_Mprobe(previous, 4, WORLD, &message, MPI_STATUS_IGNORE);
	MPI_Mrecv(in, 7, MPI_INT, &message, MPI_STATUS_IGNORE);
	MPI_Buffer_detach(&detached, &index);

	MPI_Irecv(in, 99, MPI_INT, previous, 5, WORLD, &requests[1]);
	MPI_Ssend(out, 9, MPI_INT, next, 5, WORLD);
	MPI_Waitsome(3, requests, &done, indices, MPI_STATUSES_IGNORE);
	MPI_Irecv(in, 99, MPI_INT, previous, 6, WORLD, &requests[0]);
	MPI_Cancel(&requests[0]);
	MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

FRAME persistent(void)
{
	MPI_Request requests[3];
	MPI_Datatype type;

	/* The second round is likely to get the first one's handles, with other sizes. */
	for (int round = 1; round <= 2; round++) {
		MPI_Type_contiguous(round, MPI_INT, &type);
		MPI_Type_commit(&type);
		MPI_Recv_init(in, 99, MPI_INT, previous, 7, WORLD, &requests[0]);
		MPI_Send_init(out, 10, type, next, 7, WORLD, &requests[1]);
		MPI_Send_init(out, 10, type, MPI_PROC_NULL, 7, WORLD, &requests[2]);
		MPI_Type_free(&type);
		for (int i = 0; i < 3; i++) {
			MPI_Startall(3, requests);
			MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
		}
		MPI_Start(&requests[0]);
		MPI_Start(&requests[1]);
		MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
		for (int i = 0; i < 3; i++)
			MPI_Request_free(&requests[i]);
	}
}

FRAME collectives(void)
{
	const int own[] = { rank + 1, rank + 1, rank + 1, rank + 1 }, is_root = rank == 1;
	const MPI_Datatype mixed[] = { MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE };
	const MPI_Datatype mine[] = { mixed[rank], mixed[rank], mixed[rank], mixed[rank] };
	const int ones[] = { 1, 1, 1, 1 };
	MPI_Request request;

	MPI_Bcast(out, 5, MPI_INT, 1, WORLD);
	MPI_Reduce(is_root ? MPI_IN_PLACE : out, in, 6, MPI_INT, MPI_SUM, 1, WORLD);
	MPI_Iallreduce(MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, WORLD, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Exscan(out, in, 3, MPI_INT, MPI_SUM, WORLD);
	MPI_Reduce_scatter(out, in, rising, MPI_INT, MPI_SUM, WORLD);
	MPI_Reduce_scatter_block(out, in, 2, MPI_INT, MPI_SUM, WORLD);
	if (is_root) {
		MPI_Gather(MPI_IN_PLACE, -1, NO_TYPE, in, 3, MPI_INT, 1, WORLD);
		MPI_Gatherv(MPI_IN_PLACE, -1, NO_TYPE, in, rising, places, MPI_INT, 1, WORLD);
		MPI_Scatter(out, 2, MPI_INT, MPI_IN_PLACE, -1, NO_TYPE, 1, WORLD);
		MPI_Scatterv(out, rising, places, MPI_INT, in, 2, MPI_INT, 1, WORLD);
	} else {
		MPI_Gather(out, 3, MPI_INT, WILD, -1, NO_TYPE, 1, WORLD);
		MPI_Gatherv(out, rank + 1, MPI_INT, WILD, WILD, WILD, NO_TYPE, 1, WORLD);
		MPI_Scatter(WILD, -1, NO_TYPE, in, 2, MPI_INT, 1, WORLD);
		MPI_Scatterv(WILD, WILD, WILD, NO_TYPE, in, rank + 1, MPI_INT, 1, WORLD);
	}
	MPI_Allgather(MPI_IN_PLACE, -1, NO_TYPE, in, 4, MPI_INT, WORLD);
	MPI_Allgatherv(out, rank + 1, MPI_INT, in, rising, places, MPI_INT, WORLD);
	MPI_Alltoall(MPI_IN_PLACE, -1, NO_TYPE, in, 3, MPI_INT, WORLD);
	MPI_Alltoallv(out, rising, places, MPI_INT, in, own, places, MPI_INT, WORLD);
	MPI_Alltoallw(out, ones, places, mixed, in, ones, places, mine, WORLD);
}

FRAME neighbors(void)
{
	const int ends[] = { 1, 2, 3, 4 }, edges[] = { 1, 0, 3, 2 };
	MPI_Comm comm;

	MPI_Cart_create(WORLD, 1, &size, (int[]){ 0 }, 0, &comm);
	MPI_Neighbor_alltoall(out, 5, MPI_INT, in, 5, MPI_INT, comm);
	MPI_Neighbor_allgather(out, 2, MPI_INT, in, 2, MPI_INT, comm);
	MPI_Comm_free(&comm);
	MPI_Dist_graph_create_adjacent(WORLD, rank > 0, (int[]){ 0 }, MPI_UNWEIGHTED, rank ? 0 : 3, rising,
				       MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &comm);
	MPI_Neighbor_alltoallv(out, rising, places, MPI_INT, in, &rank, places, MPI_INT, comm);
	MPI_Comm_free(&comm);
	MPI_Graph_create(WORLD, 4, ends, edges, 0, &comm);
	MPI_Neighbor_alltoallw(out, rising, (MPI_Aint[]){ 0 }, (MPI_Datatype[]){ MPI_DOUBLE }, in, rising,
			       (MPI_Aint[]){ 0 }, (MPI_Datatype[]){ MPI_DOUBLE }, comm);
	MPI_Comm_free(&comm);
}

static void swap(MPI_Comm comm, int to, int from, int count)
{
	MPI_Sendrecv(out, count, MPI_INT, to, 0, in, count, MPI_INT, from, 0, comm, MPI_STATUS_IGNORE);
}

static __attribute__((noipa)) int say_goodbye(MPI_Comm comm, int key, void *value, void *state)
{
	swap(comm, 0, 0, 0);
	return MPI_SUCCESS;
}

/* For two ranks. Each sends 0 bytes to itself, and then through a handle that may be the same, 4 to the
 * other. */
FRAME farewell(void)
{
	MPI_Comm comm;
	int key;

	MPI_Comm_split(WORLD, rank, 0, &comm);
	MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
	MPI_Comm_set_attr(comm, key, NULL);
	MPI_Comm_free(&comm);
	MPI_Comm_split(WORLD, 0, -rank, &comm);
	swap(comm, rank, rank, 1);
}

/* For two ranks, each of which sends 12 bytes to the other. */
FRAME polled(void)
{
	MPI_Request requests[2];
	MPI_Message message;
	MPI_Comm comm;
	int flag = 0, index = 0;

	MPI_Comm_idup(WORLD, &comm, requests);
	MPI_Wait(requests, MPI_STATUS_IGNORE);
	MPI_Issend(out, 3, MPI_INT, next, 5, comm, &requests[0]);
	while (!flag)
		MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &flag, &message, MPI_STATUS_IGNORE);
	MPI_Imrecv(in, 99, MPI_INT, &message, &requests[1]);
	MPI_Comm_free(&comm);
	while (!flag || index != MPI_UNDEFINED)
		MPI_Testany(2, requests, &index, &flag, MPI_STATUS_IGNORE);
}

/* Each rank sends 100 bytes to the one before it, 200 to rank ^ 2, and 400 to rank ^ 1. */
FRAME communicators(void)
{
	MPI_Comm comm, across;

	MPI_Comm_split(WORLD, 0, -rank, &comm);
	swap(comm, (4 - rank) % 4, (6 - rank) % 4, 25);
	MPI_Comm_free(&comm);
	MPI_Comm_split(WORLD, rank % 2, rank, &comm);
	swap(comm, !(rank / 2), !(rank / 2), 50);
	MPI_Intercomm_create(comm, 0, WORLD, !(rank % 2), 9, &across);
	swap(across, rank / 2, rank / 2, 100);

	const int root = rank % 2 ? 1 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL;

	MPI_Bcast(out, 3, MPI_INT, root, across);
	MPI_Reduce(out, in, 5, MPI_INT, MPI_SUM, root, across);
	MPI_Scatter(out, 7, MPI_INT, in, 7, MPI_INT, root, across);
	MPI_Comm_free(&across);
	MPI_Comm_free(&comm);
}

/* Each rank sends 68 bytes to the one before it. */
FRAME windows(void)
{
	const int target = (4 - rank) % 4;
	MPI_Comm comm;
	MPI_Win window;
	int *base;

	MPI_Comm_split(WORLD, 0, -rank, &comm);
	MPI_Win_allocate(1024, sizeof(int), MPI_INFO_NULL, comm, &base, &window);
	MPI_Comm_free(&comm);
	MPI_Win_fence(0, window);
	MPI_Put(out, 10, MPI_INT, target, 0, 10, MPI_INT, window);
	MPI_Put(out, 10, MPI_INT, MPI_PROC_NULL, 0, 10, MPI_INT, window);
	MPI_Get(in, 10, MPI_INT, target, 20, 10, MPI_INT, window);
	MPI_Accumulate(out, 4, MPI_INT, target, 40, 4, MPI_INT, MPI_SUM, window);
	MPI_Get_accumulate(out, 2, MPI_INT, in + 20, 2, MPI_INT, target, 50, 2, MPI_INT, MPI_SUM, window);
	MPI_Get_accumulate(NULL, 0, NO_TYPE, in + 30, 2, MPI_INT, target, 60, 2, MPI_INT, MPI_NO_OP, window);
	MPI_Fetch_and_op(out, in + 40, MPI_INT, target, 70, MPI_SUM, window);
	MPI_Fetch_and_op(NULL, in + 41, MPI_INT, target, 80, MPI_NO_OP, window);
	MPI_Win_fence(0, window);
	MPI_Win_free(&window);
}

FRAME files(void)
{
	MPI_File file;

	EXPECT(!MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
	MPI_File_write_at_all(file, 400 * rank, out, 100, MPI_INT, MPI_STATUS_IGNORE);
	MPI_File_close(&file);
}

static __attribute__((noipa)) int on_delete(MPI_Comm comm, int key, void *value, void *state)
{
	errno = MPI_Allreduce(out, in, 11, MPI_INT, MPI_SUM, WORLD);
	return errno;
}

static jmp_buf escape;
static int errors;

static void on_error(MPI_Comm *comm, int *code, ...)
{
	EXPECT(*code != MPI_SUCCESS);
	*code = MPI_SUCCESS;
	if (++errors == 3)
		longjmp(escape, 1);
}

/* Only `comm` survives an error, so any query of ipp's on a bad argument would end the job. */
FRAME callbacks(void)
{
	MPI_Errhandler handler;
	MPI_Comm comm;
	int key;

	MPI_Comm_dup(WORLD, &comm);
	MPI_Comm_create_errhandler(on_error, &handler);
	MPI_Comm_set_errhandler(comm, handler);
	MPI_Send(out, 1, NO_TYPE, next, 0, comm);
	MPI_Send(out, 1, MPI_INT, 99, 0, comm);
	if (!setjmp(escape))
		MPI_Bcast(out, 1, MPI_INT, 99, comm);
	EXPECT(errors == 3);
	MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
	MPI_Comm_set_attr(comm, key, NULL);
	MPI_Comm_free(&comm);
}

FRAME fourth(void)
{
#if MPI_VERSION >= 4 && defined(MPICH_VERSION)
	MPI_Request requests[2];

	MPI_Alltoallv_c(out, (MPI_Count[]){ 2, 2, 2, 2 }, (MPI_Aint[]){ 0, 8, 16, 24 }, MPI_INT, in,
			(MPI_Count[]){ 2, 2, 2, 2 }, (MPI_Aint[]){ 0, 8, 16, 24 }, MPI_INT, WORLD);
	MPI_Bcast_c(out, (MPI_Count)5 << 30, MPI_BYTE, 0, MPI_COMM_SELF);
	MPI_Allreduce_init(out, in, 3, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, requests);
	MPI_Start(requests);
	MPI_Wait(requests, MPI_STATUS_IGNORE);
	MPI_Request_free(requests);
	MPI_Isendrecv(out, 6, MPI_INT, next, 8, in, 6, MPI_INT, previous, 8, WORLD, requests);
	MPI_Wait(requests, MPI_STATUS_IGNORE);
	MPI_Psend_init(out, 4, 5, MPI_INT, next, 9, WORLD, MPI_INFO_NULL, &requests[0]);
	MPI_Precv_init(in, 4, 5, MPI_INT, previous, 9, WORLD, MPI_INFO_NULL, &requests[1]);
	MPI_Startall(2, requests);
	MPI_Pready_range(0, 3, requests[0]);
	MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
	MPI_Request_free(&requests[0]);
	MPI_Request_free(&requests[1]);
#endif
}

/* The rest is for one rank. */

static __attribute__((noipa)) void *chatter(void *tag)
{
	int sent[8] = { 0 }, received[8];
	MPI_Request requests[2];

	for (int i = 0; i < 500; i++) {
		MPI_Irecv(received, 8, MPI_INT, 0, (int)(long)tag, MPI_COMM_SELF, &requests[0]);
		MPI_Send_init(sent, (int)(long)tag, MPI_INT, 0, (int)(long)tag, MPI_COMM_SELF, &requests[1]);
		MPI_Start(&requests[1]);
		MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
		MPI_Request_free(&requests[1]);
	}
	return NULL;
}

static void *send_type(void *type)
{
	MPI_Ssend(out, 1, *(MPI_Datatype *)type, 0, 9, WORLD);
	return NULL;
}

/* A type may be freed while another thread's call is using it. */
static void freeing(void)
{
	pthread_t id;
	MPI_Datatype type, copy;

	MPI_Type_contiguous(2, MPI_INT, &type);
	MPI_Type_commit(&type);
	copy = type;
	pthread_create(&id, NULL, send_type, &copy);
	MPI_Probe(0, 9, WORLD, MPI_STATUS_IGNORE);
	MPI_Type_free(&type);
	MPI_Recv(in, 2, MPI_INT, 0, 9, WORLD, MPI_STATUS_IGNORE);
	pthread_join(id, NULL);
}

static void threads(void)
{
	pthread_t ids[4];

	for (long i = 0; i < 4; i++)
		pthread_create(&ids[i], NULL, chatter, (void *)(i + 1));
	for (int i = 0; i < 4; i++)
		pthread_join(ids[i], NULL);
}

FRAME polls(void)
{
	for (int i = 0, flag; i < 100000; i++)
		MPI_Iprobe(0, 0, WORLD, &flag, MPI_STATUS_IGNORE);
}

/* The parent ends up with 16 bytes, and its child with none. */
FRAME controlled(void)
{
	swap(MPI_COMM_SELF, 0, 0, 1);
	ipp_reset();
	ipp_stop();
	swap(MPI_COMM_SELF, 0, 0, 2);
	ipp_start();
	swap(MPI_COMM_SELF, 0, 0, 4);
	if (!fork())
		_exit(ipp_dump("child.gz") != 0);
	wait(NULL);
}

FRAME stuck(void)
{
	alarm(1);
	MPI_Recv(in, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
#define SCENE(name)         \
	{                   \
#name, name \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} scenes[] = { SCENE(points),        SCENE(persistent), SCENE(collectives), SCENE(neighbors),
		       SCENE(communicators), SCENE(windows),    SCENE(files),       SCENE(callbacks),
		       SCENE(fourth),        SCENE(threads),    SCENE(polls),       SCENE(controlled),
		       SCENE(stuck),         SCENE(farewell),   SCENE(freeing),     SCENE(polled) };
	int provided;

	MPI_Init_thread(&argc, &argv, strcmp(argv[1], "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE,
			&provided);
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_size(WORLD, &size);
	next = (rank + 1) % size;
	previous = (rank + size - 1) % size;
	while (*++argv)
		for (size_t i = 0; i < sizeof(scenes) / sizeof(*scenes); i++)
			if (!strcmp(*argv, scenes[i].name))
				scenes[i].run();
	MPI_Finalize();
	return 0;
}
// NOLINTEND(clang-analyzer-optin.mpi.*,misc-unused-parameters)
