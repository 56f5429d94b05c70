/* bytes.c - sizes of send buffers, after the chapters of the MPI standard on each kind of call. */
#include "lib/modes/mpi/bytes.h"

#include "lib/modes/mpi/handles.h"

/* The roles of the arguments that describe a buffer. */
struct side {
	enum mpi_role count, counts, type, types;
};

static const struct side sending = { ARG_COUNT, ARG_COUNTS, ARG_TYPE, ARG_TYPES };
static const struct side receiving = { ARG_RECEIVE_COUNT, ARG_RECEIVE_COUNTS, ARG_RECEIVE_TYPE,
				       ARG_RECEIVE_TYPES };

/* The atomic one-sided calls have no count, and move one item. */
INLINE uint64_t count_of(const struct mpi_call *call, const struct side *side, int block)
{
	const bool is_large = call->function->is_large;

	if (mpi_has(call, side->counts)) {
		uintptr_t counts = *mpi_argument(call, side->counts);

		return at_least_zero(is_large ? ((const int64_t *)counts)[block]
					      : ((const int *)counts)[block]);
	}
	if (!mpi_has(call, side->count))
		return 1;
	return at_least_zero(is_large ? (int64_t)*mpi_argument(call, side->count)
				      : mpi_int(call, side->count));
}

/* MPICH accepts MPI_DATATYPE_NULL with a count of 0, but would abort if asked for its size. */
INLINE uint64_t bytes_of(const struct mpi_call *call, uint64_t count, mpi_handle type)
{
	int64_t size = 0;

	return count && mpi_is_alive(call, type) && !mpi.Type_size_x(type, &size)
		       ? count * at_least_zero(size)
		       : 0;
}

/* The bytes of the blocks from `first` to before `end`. */
INLINE uint64_t blocks(const struct mpi_call *call, const struct side *side, int first, int end)
{
	uint64_t sum = 0;

	if (mpi_has(call, side->types)) {
		for (int i = first; i < end; i++)
			if (count_of(call, side, i))
				sum += bytes_of(call, count_of(call, side, i),
						mpi_handle_at(*mpi_argument(call, side->types), (size_t)i));
		return sum;
	}
	if (!mpi_has(call, side->counts))
		sum = count_of(call, side, 0) * (uint64_t)(end - first);
	else
		for (int i = first; i < end; i++)
			sum += count_of(call, side, i);
	return bytes_of(call, sum, mpi_handle_in(call, side->type));
}

static uint64_t blocks_of(const struct mpi_call *call, const struct side *side, int first, int end)
{
	return blocks(call, side, first, end);
}

/* A grid has two blocks for each dimension, even where it has an edge in place of a neighbour. */
static uint64_t to_grid(const struct mpi_call *call, mpi_handle comm)
{
	uint64_t sum = 0;

	for (int dimension = mpi_ask(mpi.Cartdim_get, comm); dimension--;) {
		int before = mpi.abi.proc_null, after = before;

		mpi.Cart_shift(comm, dimension, 1, &before, &after);
		sum += blocks_of(call, &sending, 2 * dimension + (before == mpi.abi.proc_null),
				 2 * dimension + 1 + (after != mpi.abi.proc_null));
	}
	return sum;
}

static uint64_t to_neighbors(const struct mpi_call *call, mpi_handle comm)
{
	int topology = mpi_ask(mpi.Topo_test, comm), neighbors = 0, unused;

	if (topology == mpi.abi.cart)
		return to_grid(call, comm);
	if (topology == MPI_DIST_GRAPH)
		mpi.Dist_graph_neighbors_count(comm, &unused, &neighbors, &unused);
	else if (topology != MPI_UNDEFINED)
		mpi.Graph_neighbors_count(comm, mpi_ask(mpi.Comm_rank, comm), &neighbors);
	return blocks_of(call, &sending, 0, neighbors);
}

/* Data goes either from the root or to it. In an inter-communicator, the root passes MPI_ROOT, the rest of
 * its group passes MPI_PROC_NULL, and the other group passes the root's rank. */
static bool takes_part(const struct mpi_call *call, mpi_handle comm)
{
	const int root = mpi_int(call, ARG_ROOT);

	if (call->function->kind != KIND_BCAST && call->function->kind != KIND_SCATTER)
		return root >= 0;
	return root == mpi.abi.root ||
	       (root == mpi_ask(mpi.Comm_rank, comm) && !mpi_ask(mpi.Comm_test_inter, comm));
}

static bool of_collective(const struct mpi_call *call, uint64_t *bytes)
{
	const mpi_handle comm = mpi_handle_in(call, ARG_COMM);
	const bool is_in_place = *mpi_argument(call, ARG_BUFFER) == mpi.abi.in_place &&
				 (mpi_has(call, ARG_RECEIVE_COUNT) || mpi_has(call, ARG_RECEIVE_COUNTS));
	const struct side *side = is_in_place ? &receiving : &sending;
	int first = 0, end = 1;

	if (!mpi_is_alive(call, comm) || (mpi_has(call, ARG_ROOT) && !takes_part(call, comm)))
		return false;
	switch (call->function->kind) {
	case KIND_GATHER:
		first = is_in_place ? mpi_ask(mpi.Comm_rank, comm) : 0;
		end = first + 1;
		break;
	case KIND_SCATTER:
		end = mpi_ask(mpi_ask(mpi.Comm_test_inter, comm) ? mpi.Comm_remote_size : mpi.Comm_size,
			      comm);
		break;
	case KIND_REDUCE_SCATTER:
		end = mpi_ask(mpi.Comm_size, comm);
		break;
	case KIND_NEIGHBOR_ALLTOALL:
		*bytes = to_neighbors(call, comm);
		return true;
	default:
		break;
	}
	*bytes = blocks_of(call, side, first, end);
	return true;
}

bool mpi_bytes_sent(const struct mpi_call *call, uint64_t *bytes)
{
	if (call->function->kind < KIND_SEND)
		return false;
	if (!mpi_has(call, ARG_DESTINATION))
		return of_collective(call, bytes);
	if (mpi_int(call, ARG_DESTINATION) == mpi.abi.proc_null ||
	    (mpi_has(call, ARG_OPERATION) && mpi_handle_in(call, ARG_OPERATION) == mpi.abi.no_op))
		return false;
	*bytes = blocks(call, &sending, 0, mpi_has(call, ARG_PARTITIONS) ? mpi_int(call, ARG_PARTITIONS) : 1);
	return true;
}

uint64_t mpi_bytes_receivable(const struct mpi_call *call)
{
	return blocks_of(call, mpi_has(call, ARG_RECEIVE_TYPE) ? &receiving : &sending, 0, 1);
}
