/* functions.c - the list of MPI's functions, after the C bindings of MPI 4.1. It has those that communicate
 * or wait. Local ones, such as MPI_Comm_rank() and MPI_Wtime(), take less time than recording them would. */
#include "lib/modes/mpi/functions.h"

#include "lib/base/text.h"

#include <string.h>

/* A signature has one character for each argument: the letter of its role, or a dot. The rows hold no
 * pointers, so that a run without --mpi has none to relocate. */
struct row {
	char name[40], signature[MPI_MOST_ARGUMENTS + 1];
	uint8_t kind;
};

// clang-format off
#define CALL(name, kind, signature) { "PMPI_" #name, signature, KIND_##kind },
#define EXTENSION(name, kind, signature) { "PMPIX_" #name, signature, KIND_##kind },
#define LARGE(name, kind, signature) CALL(name, kind, signature) CALL(name##_c, kind, signature)
#define SEND(name, immediate) \
	LARGE(name, SEND, "bntdgc") LARGE(immediate, SEND, "bntdgcq") LARGE(name##_init, SEND, "bntdgcP")
#define COLLECTIVE(name, immediate, kind, signature) \
	LARGE(name, kind, signature) LARGE(immediate, kind, signature "q") LARGE(name##_init, kind, signature ".P") \
	EXTENSION(name##_init, kind, signature ".P") /* Open MPI 4's */
#define NEW_HANDLER(object) \
	CALL(object##_create_errhandler, NEW_HANDLER, "h.") EXTENSION(object##_create_errhandler_x, NEW_HANDLER, "h...")
#define ONE_SIDED(name, with_request, kind, signature) LARGE(name, kind, signature) LARGE(with_request, kind, signature "q")
#define FILE_ACCESS(suffix, signature) \
	LARGE(File_read##suffix, PLAIN, signature) LARGE(File_write##suffix, PLAIN, signature) \
	LARGE(File_iread##suffix, PLAIN, signature) LARGE(File_iwrite##suffix, PLAIN, signature)
#define FILE_SPLIT(suffix, signature) \
	LARGE(File_read##suffix##_begin, PLAIN, signature) CALL(File_read##suffix##_end, PLAIN, "...") \
	LARGE(File_write##suffix##_begin, PLAIN, signature) CALL(File_write##suffix##_end, PLAIN, "...")

static const struct row rows[] = {
	CALL(Init, PLAIN, "..") CALL(Init_thread, PLAIN, "....") CALL(Finalize, PLAIN, "")
	CALL(Session_init, PLAIN, "...") CALL(Session_finalize, PLAIN, ".")
	NEW_HANDLER(Comm) NEW_HANDLER(Win) NEW_HANDLER(File) NEW_HANDLER(Session) CALL(Errhandler_create, NEW_HANDLER, "h.")

	SEND(Send, Isend) SEND(Bsend, Ibsend) SEND(Ssend, Issend) SEND(Rsend, Irsend)
	LARGE(Recv, RECEIVE, ".NTDGcs") LARGE(Irecv, RECEIVE, ".NTDGcq") LARGE(Recv_init, RECEIVE, ".NTDGcP")
	LARGE(Mrecv, RECEIVE, ".NTms") LARGE(Imrecv, RECEIVE, ".NTmq")
	LARGE(Sendrecv, SEND, "bntdg.NTDGcs") LARGE(Sendrecv_replace, SEND, "bntdgDGcs")
	LARGE(Isendrecv, SEND, "bntdg.NTDGcq") LARGE(Isendrecv_replace, SEND, "bntdgDGcq")
	LARGE(Buffer_detach, PLAIN, "..") CALL(Buffer_flush, PLAIN, "")
	CALL(Psend_init, PARTITIONED, "bpntdgc.P") CALL(Precv_init, PLAIN, "........P")
	CALL(Pready, PLAIN, "..") CALL(Pready_range, PLAIN, "...") CALL(Pready_list, PLAIN, "...") CALL(Parrived, PLAIN, "..f")

	CALL(Probe, PLAIN, "....") CALL(Iprobe, PLAIN, "...f.") CALL(Mprobe, PROBE, "D.cm.") CALL(Improbe, PROBE, "D.cfm.")
	CALL(Wait, COMPLETE, "Qs") CALL(Waitany, COMPLETE, "kQis") CALL(Waitall, COMPLETE, "kQS") CALL(Waitsome, COMPLETE, "kQKIS")
	CALL(Test, COMPLETE, "Qfs") CALL(Testany, COMPLETE, "kQifs") CALL(Testall, COMPLETE, "kQfS") CALL(Testsome, COMPLETE, "kQKIS")
	CALL(Start, START, "Q") CALL(Startall, START, "kQ")
	CALL(Request_get_status, PLAIN, ".f.") CALL(Cancel, PLAIN, ".") CALL(Request_free, FREE_REQUEST, "z")

	CALL(Barrier, PLAIN, ".") CALL(Ibarrier, PLAIN, ".q") CALL(Barrier_init, PLAIN, "..P") EXTENSION(Barrier_init, PLAIN, "..P")
	COLLECTIVE(Bcast, Ibcast, BCAST, "bntrc")
	COLLECTIVE(Reduce, Ireduce, REDUCE, "b.nt.rc")
	COLLECTIVE(Allreduce, Iallreduce, REDUCE, "b.nt.c")
	COLLECTIVE(Scan, Iscan, REDUCE, "b.nt.c")
	COLLECTIVE(Exscan, Iexscan, REDUCE, "b.nt.c")
	COLLECTIVE(Reduce_scatter, Ireduce_scatter, REDUCE_SCATTER, "b.vt.c")
	COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, REDUCE_SCATTER, "b.nt.c")
	COLLECTIVE(Gather, Igather, GATHER, "bnt.NTrc")
	COLLECTIVE(Gatherv, Igatherv, GATHER, "bnt.V.Trc")
	COLLECTIVE(Allgather, Iallgather, GATHER, "bnt.NTc")
	COLLECTIVE(Allgatherv, Iallgatherv, GATHER, "bnt.V.Tc")
	COLLECTIVE(Scatter, Iscatter, SCATTER, "bnt...rc")
	COLLECTIVE(Scatterv, Iscatterv, SCATTER, "bv.t...rc")
	COLLECTIVE(Alltoall, Ialltoall, SCATTER, "bnt.NTc")
	COLLECTIVE(Alltoallv, Ialltoallv, SCATTER, "bv.t.V.Tc")
	COLLECTIVE(Alltoallw, Ialltoallw, SCATTER, "bv.w.V.Wc")
	COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, GATHER, "bnt...c")
	COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, GATHER, "bnt....c")
	COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, NEIGHBOR_ALLTOALL, "bnt...c")
	COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, NEIGHBOR_ALLTOALL, "bv.t....c")
	COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, NEIGHBOR_ALLTOALL, "bv.w....c")

	CALL(Comm_dup, DUPLICATE, "cx") CALL(Comm_dup_with_info, DUPLICATE, "c.x")
	CALL(Comm_idup, DUPLICATE, "cxq") CALL(Comm_idup_with_info, DUPLICATE, "c.xq")
	CALL(Comm_create, CONSTRUCT, "..x") CALL(Comm_create_group, CONSTRUCT, "...x")
	CALL(Comm_create_from_group, CONSTRUCT, "....x") CALL(Comm_split, CONSTRUCT, "...x")
	CALL(Comm_split_type, CONSTRUCT, "....x") CALL(Intercomm_create, CONSTRUCT, ".....x")
	CALL(Intercomm_create_from_groups, CONSTRUCT, ".......x") CALL(Intercomm_merge, CONSTRUCT, "..x")
	CALL(Cart_create, CONSTRUCT, ".....x") CALL(Cart_sub, CONSTRUCT, "..x") CALL(Graph_create, CONSTRUCT, ".....x")
	CALL(Dist_graph_create, CONSTRUCT, "........x") CALL(Dist_graph_create_adjacent, CONSTRUCT, ".........x")
	CALL(Comm_accept, CONSTRUCT, "....x") CALL(Comm_connect, CONSTRUCT, "....x") CALL(Comm_join, CONSTRUCT, ".x")
	CALL(Comm_spawn, CONSTRUCT, "......x.") CALL(Comm_spawn_multiple, CONSTRUCT, ".......x.")
	CALL(Comm_free, FREE_COMM, "z") CALL(Comm_disconnect, FREE_COMM, "z") CALL(Type_free, FREE_TYPE, "z")

	ONE_SIDED(Put, Rput, ONE_SIDED, "bntd...y") ONE_SIDED(Get, Rget, PLAIN, "........")
	ONE_SIDED(Accumulate, Raccumulate, ONE_SIDED, "bntd....y")
	ONE_SIDED(Get_accumulate, Rget_accumulate, ONE_SIDED, "bnt...d...oy")
	CALL(Fetch_and_op, ONE_SIDED, "b.td.oy") CALL(Compare_and_swap, ONE_SIDED, "b..td.y")
	LARGE(Win_create, PLAIN, "......") LARGE(Win_allocate, PLAIN, "......") LARGE(Win_allocate_shared, PLAIN, "......")
	CALL(Win_create_dynamic, PLAIN, "...") CALL(Win_free, FREE_WINDOW, "z") CALL(Win_fence, PLAIN, "..")
	CALL(Win_start, PLAIN, "...") CALL(Win_complete, PLAIN, ".") CALL(Win_post, PLAIN, "...")
	CALL(Win_wait, PLAIN, ".") CALL(Win_test, PLAIN, ".f") CALL(Win_sync, PLAIN, ".")
	CALL(Win_lock, PLAIN, "....") CALL(Win_unlock, PLAIN, "..") CALL(Win_lock_all, PLAIN, "..") CALL(Win_unlock_all, PLAIN, ".")
	CALL(Win_flush, PLAIN, "..") CALL(Win_flush_all, PLAIN, ".")
	CALL(Win_flush_local, PLAIN, "..") CALL(Win_flush_local_all, PLAIN, ".")

	CALL(File_open, PLAIN, ".....") CALL(File_close, PLAIN, ".") CALL(File_delete, PLAIN, "..") CALL(File_sync, PLAIN, ".")
	CALL(File_set_view, PLAIN, "......") CALL(File_set_size, PLAIN, "..") CALL(File_get_size, PLAIN, "..")
	CALL(File_preallocate, PLAIN, "..") CALL(File_set_info, PLAIN, "..") CALL(File_set_atomicity, PLAIN, "..")
	CALL(File_seek, PLAIN, "...") CALL(File_seek_shared, PLAIN, "...")
	FILE_ACCESS(, ".....") FILE_ACCESS(_all, ".....") FILE_ACCESS(_shared, ".....")
	FILE_ACCESS(_at, "......") FILE_ACCESS(_at_all, "......")
	LARGE(File_read_ordered, PLAIN, ".....") LARGE(File_write_ordered, PLAIN, ".....")
	FILE_SPLIT(_all, "....") FILE_SPLIT(_ordered, "....") FILE_SPLIT(_at_all, ".....")
};
// clang-format on

_Static_assert(COUNT(rows) <= MPI_MOST_FUNCTIONS, "each function needs its entries");

struct mpi_function mpi_functions[MPI_MOST_FUNCTIONS];

unsigned mpi_functions_start(void)
{
#define ROLE_LETTER(name, letter) letter,
	static const char letters[ARG_ROLES] = { MPI_ROLES(ROLE_LETTER) };

	for (size_t i = 0; i < COUNT(rows); i++) {
		struct mpi_function *function = &mpi_functions[i];

		function->name.text = rows[i].name + 1;
		function->kind = rows[i].kind;
		function->is_large = text_ends_with(rows[i].name, "_c") || function->kind == KIND_PARTITIONED;
		while (rows[i].signature[function->arity]) {
			const char *letter = memchr(letters, rows[i].signature[function->arity++], ARG_ROLES);

			if (letter)
				function->places[letter - letters] = function->arity;
		}
	}
	return COUNT(rows);
}
