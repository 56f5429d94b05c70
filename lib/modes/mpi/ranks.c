/* ranks.c - asks MPI for one rank at a time, since a table for each communicator would cost time and memory
 * in proportion to the job. Each thread caches its answers. */
#include "lib/modes/mpi/ranks.h"

#include "lib/base/arena.h"
#include "lib/modes/mpi/handles.h"
#include "lib/process/log.h"

/* The ranks of one communicator take consecutive entries, so only the pages of those in use are touched. */
enum { KNOWN_RANKS = 1 << 16 };

struct known_rank {
	mpi_handle handle;
	uint64_t freed; /* the number in the handle's mpi_freed_slot() when the rank was translated */
	int rank, world_rank;
};

bool mpi_ranks_translate(int (*get_group)(mpi_handle, mpi_handle *), mpi_handle handle, int count,
			 const int *ranks, int *world_ranks)
{
	mpi_handle group = 0, world = 0;
	int has_world = 0, rc = -1;

	if (mpi.Initialized(&has_world) || !has_world || get_group(handle, &group))
		return false;
	if (!mpi.Comm_group(mpi.abi.world, &world)) {
		rc = mpi.Group_translate_ranks(group, count, ranks, world, world_ranks);
		mpi.Group_free(&world);
	}
	mpi.Group_free(&group);
	return rc == 0;
}

static RARE int translate(const struct mpi_call *call, mpi_handle handle, int rank)
{
	int world_rank = MPI_UNDEFINED;

	if (!mpi_is_alive(call, handle))
		return MPI_UNDEFINED;
	if (!mpi_ranks_translate(mpi_has(call, ARG_WINDOW)              ? mpi.Win_get_group
				 : mpi_ask(mpi.Comm_test_inter, handle) ? mpi.Comm_remote_group
									: mpi.Comm_group,
				 handle, 1, &rank, &world_rank) ||
	    world_rank < 0)
		log_warning(
			"MPI_BYTES has messages to processes outside MPI_COMM_WORLD, which the bytes between "
			"ranks leave out");
	return world_rank;
}

int mpi_ranks_destination(const struct mpi_call *call)
{
	const mpi_handle handle = mpi_handle_in(call, mpi_has(call, ARG_WINDOW) ? ARG_WINDOW : ARG_COMM);
	const int rank = mpi_int(call, ARG_DESTINATION);
	struct mpi_thread *self = call->self;

	if (handle == mpi.abi.world)
		return rank;
	if (unlikely(!self->known_ranks))
		self->known_ranks = arena_take_sparse(KNOWN_RANKS * sizeof(*self->known_ranks));
	if (unlikely(!self->known_ranks))
		return translate(call, handle, rank);

	struct known_rank *known =
		&self->known_ranks[((handle * GOLDEN_RATIO >> 48) + (unsigned)rank) % KNOWN_RANKS];
	const uint64_t freed = load_acquire(&mpi_freed_slot(handle)->number);

	if (likely(known->handle == handle && known->rank == rank && known->freed == freed))
		return known->world_rank;

	const int world_rank = translate(call, handle, rank);

	self->translations++;
	if (freed <= call->frees) /* otherwise the handle may already stand for something else */
		*known = (struct known_rank){ handle, freed, rank, world_rank };
	return world_rank;
}
