/* library.h - the host's MPI library: the constants of its ABI, and the functions that ipp calls in it. */
#ifndef LIB_MODES_MPI_LIBRARY_H
#define LIB_MODES_MPI_LIBRARY_H

#include "lib/loader/objects.h"

/* A pointer in Open MPI, and an int in MPICH. Either travels in one register, and a function that stores an
 * int through a pointer to a zeroed one of these gives it the right value on a little-endian CPU. */
typedef uintptr_t mpi_handle;

/* These are the same in both ABIs. */
enum { MPI_UNDEFINED = -32766, MPI_DIST_GRAPH = 3, MPI_STATUS_MOST_BYTES = 24 };

struct mpi_abi {
	uint8_t handle_bytes, status_bytes;
	uint8_t source_index; /* of MPI_SOURCE among the ints of a status; MPI_TAG follows it */
	int proc_null, root, cart;
	uintptr_t in_place, status_ignore;
	mpi_handle world, null_comm, byte, no_op;
};

/* X(name, parameters). All are local, and all are in MPI 3.0. */
// clang-format off
#define MPI_QUERIES(X) \
	X(Initialized, int *) X(Type_size_x, mpi_handle, int64_t *) \
	X(Comm_rank, mpi_handle, int *) X(Comm_size, mpi_handle, int *) X(Comm_remote_size, mpi_handle, int *) \
	X(Comm_test_inter, mpi_handle, int *) X(Comm_group, mpi_handle, mpi_handle *) \
	X(Comm_remote_group, mpi_handle, mpi_handle *) X(Win_get_group, mpi_handle, mpi_handle *) \
	X(Group_translate_ranks, mpi_handle, int, const int *, mpi_handle, int *) X(Group_free, mpi_handle *) \
	X(Topo_test, mpi_handle, int *) X(Cartdim_get, mpi_handle, int *) \
	X(Cart_shift, mpi_handle, int, int, int *, int *) X(Graph_neighbors_count, mpi_handle, int, int *) \
	X(Dist_graph_neighbors_count, mpi_handle, int *, int *, int *) \
	X(Test_cancelled, const void *, int *) X(Get_elements_x, const void *, mpi_handle, int64_t *)
// clang-format on

#define MPI_QUERY_MEMBER(name, ...) int (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */

struct mpi_library {
	struct mpi_abi abi;
	struct image image;
	struct address_range code;
	MPI_QUERIES(MPI_QUERY_MEMBER)
};

/* Valid in any hook. Its functions are the host's code, so none may be called inside a recorder's guard. */
extern HIDDEN struct mpi_library mpi;

/* Looks for the one loaded object that has MPI's profiling interface. If its ABI is known, this fills `mpi`
 * and returns true. If not, it warns. Not signal-safe. */
bool mpi_library_find(void);

INLINE mpi_handle mpi_handle_of(uintptr_t word)
{
	return mpi.abi.handle_bytes == sizeof(word) ? word : (uint32_t)word;
}

INLINE mpi_handle mpi_handle_at(uintptr_t array, size_t index)
{
	return mpi.abi.handle_bytes == sizeof(mpi_handle) ? ((const mpi_handle *)array)[index]
							  : ((const uint32_t *)array)[index];
}

/* Calls a query that stores one int, and gives that int, or 0 if the query fails. */
INLINE int mpi_ask(int (*query)(mpi_handle, int *), mpi_handle handle)
{
	int answer = 0;

	return query(handle, &answer) ? 0 : answer;
}

#endif
