/* communicators.c - keeps each distinct list of members as ipp-trace(5) encodes it, since the trace needs it
 * again after a reset, when the communicator may be gone. */
#include "lib/modes/mpi/communicators.h"

#include "lib/base/arena.h"
#include "lib/base/intern.h"
#include "lib/base/lock.h"
#include "lib/base/pages.h"
#include "lib/modes/mpi/ranks.h"
#include "lib/modes/regions/trace.h"
#include "lib/modes/regions/trace_log.h"
#include "lib/process/log.h"

enum { RANKS_AT_ONCE = 64, MOST_KEPT_BYTES = 16 << 20 };

struct members {
	uint64_t hash;
	const char *fields;
	size_t size;
	_Atomic uint32_t made;       /* communicators so far */
	_Atomic uint32_t generation; /* of the trace that has the list */
};

static struct intern_table lists;
static struct lock lock;
static size_t kept_bytes;

static struct members *members_at(uint32_t id)
{
	return intern_item(&lists, id, sizeof(struct members));
}

/* Writes a group as runs of consecutive ranks. Returns NULL if a member is outside MPI_COMM_WORLD. */
static uint8_t *put_group(uint8_t *out, int (*get_group)(mpi_handle, mpi_handle *), mpi_handle comm, int size)
{
	int ranks[RANKS_AT_ONCE], world_ranks[RANKS_AT_ONCE], first = 0, length = 0;

	for (int done = 0; done < size; done += RANKS_AT_ONCE) {
		const int count = size - done < RANKS_AT_ONCE ? size - done : RANKS_AT_ONCE;

		for (int i = 0; i < count; i++)
			world_ranks[i] = ranks[i] = done + i;
		if (comm != mpi.abi.world && !mpi_ranks_translate(get_group, comm, count, ranks, world_ranks))
			return NULL;
		for (int i = 0; i < count; i++, length++) {
			if (world_ranks[i] < 0)
				return NULL;
			if (length && world_ranks[i] != first + length) {
				out = trace_put_number(trace_put_number(out, (unsigned)length),
						       (unsigned)first);
				length = 0;
			}
			first = length ? first : world_ranks[i];
		}
	}
	if (length)
		out = trace_put_number(trace_put_number(out, (unsigned)length), (unsigned)first);
	return trace_put_number(out, 0);
}

static uint32_t keep(const uint8_t *fields, size_t size)
{
	const uint64_t hash = hash_bytes(fields, size);

	if (!lock_take(&lock))
		return 0;

	uint32_t id = (kept_bytes < MOST_KEPT_BYTES ? intern : intern_find)(&lists, &hash, sizeof(hash),
									    sizeof(struct members));
	struct members *members = id ? members_at(id) : NULL;

	if (members && !members->fields) {
		members->fields = arena_copy((const char *)fields, size);
		members->size = size;
		kept_bytes += sizeof(*members) + size;
	}
	lock_release(&lock);
	return members && members->fields ? id : 0;
}

static uint32_t members_of(mpi_handle comm)
{
	const int size = mpi_ask(mpi.Comm_size, comm);
	const int remote_size = mpi_ask(mpi.Comm_test_inter, comm) ? mpi_ask(mpi.Comm_remote_size, comm) : 0;
	const size_t room = ((size_t)size + (size_t)remote_size + 3) * TRACE_NUMBER_BYTES;
	uint8_t *fields = pages_map_sparse(room), *out = fields;
	uint32_t id = 0;

	if (out && (out = put_group(out, mpi.Comm_group, comm, size)) &&
	    (out = put_group(out, mpi.Comm_remote_group, comm, remote_size))) {
		out = trace_put_number(out, (unsigned)mpi_ask(mpi.Comm_rank, mpi.abi.world));
		id = keep(fields, (size_t)(out - fields));
	}
	pages_unmap(fields, room);
	return id;
}

/* A communicator that no hook has seen made, such as MPI_COMM_WORLD, has the serial number 0. */
static struct mpi_comm name_of(const struct mpi_call *call)
{
	const mpi_handle comm = mpi_handle_in(call, ARG_COMM);

	if (!mpi_is_alive(call, comm))
		return (struct mpi_comm){ 0 };

	struct mpi_note note = mpi_notes_get(HANDLE_COMM, comm);

	if (unlikely(!note.is_kept)) {
		note.comm.members = members_of(comm);
		mpi_notes_swap(HANDLE_COMM, comm, &note);
	}
	return note.comm;
}

/* What MPI_Comm_idup() makes may not be used until it completes, so a duplicate is never asked. */
void mpi_comm_note_new(const struct mpi_call *call)
{
	const mpi_handle comm = mpi_handle_behind(call, ARG_NEW_COMM);
	struct mpi_note note = { 0 };

	if (comm == mpi.abi.null_comm)
		return;
	note.comm.members = call->function->kind == KIND_DUPLICATE ? name_of(call).members : members_of(comm);
	note.comm.serial = note.comm.members ? ++members_at(note.comm.members)->made : 0;
	mpi_notes_swap(HANDLE_COMM, comm, &note);
}

struct mpi_comm mpi_comm_of(const struct mpi_call *call)
{
	static bool has_warned;
	const struct mpi_comm comm = name_of(call);

	if (unlikely(!comm.members) && !has_warned) {
		log_warning(
			"MPI_BYTES has messages that the trace lacks, such as those of communicators that "
			"reach outside MPI_COMM_WORLD");
		has_warned = true;
	}
	return comm;
}

bool mpi_comm_define(uint32_t id)
{
	struct members *members = members_at(id);

	if (likely(load_acquire(&members->generation) == trace_log.generation))
		return true;
	if (!trace_define_members(id, members->fields, members->size))
		return false;
	members->generation = trace_log.generation;
	return true;
}
