#include "analyse/trace/otf2_mpi.h"

#include <stddef.h>

#ifdef HAVE_OTF2

/* Group 0 lists the location of each rank, and the others index it. So struct otf2_mpi's groups count from 1.
 */
enum { LOCATIONS_GROUP, FIRST_GROUP };

static void cover_rank(struct otf2_mpi *mpi, uint64_t rank)
{
	if (rank < OTF2_MOST_RANKS)
		array_extend(&mpi->locations, rank + 1);
	else
		mpi->fault = "OTF2 cannot describe so many MPI ranks";
}

static uint32_t group_ref(struct otf2_mpi *mpi, const struct trace_group *members)
{
	struct otf2_group key = { .hash = members->hash };
	const uint32_t index = table_intern(&mpi->groups, &key, sizeof(key.hash));
	struct trace_group *copy = &mpi->groups.items[index].members;

	cover_rank(mpi, members->size - 1);
	for (uint32_t i = copy->runs.count; i < members->runs.count; i++) {
		const struct trace_run *run = &members->runs.items[i];
		const uint64_t length =
			(i + 1 < members->runs.count ? run[1].rank : members->size) - run->rank;

		trace_group_add(copy, run->first, length);
		cover_rank(mpi, run->first + length - 1);
	}
	return FIRST_GROUP + index;
}

static OTF2_CommRef comm_ref(struct otf2_mpi *mpi, const struct trace_message *message)
{
	const struct trace_members *members = message->members;
	struct otf2_comm comm = { message_communicator(message), group_ref(mpi, &members->local),
				  members->remote.size ? group_ref(mpi, &members->remote) : NO_INDEX,
				  !message->serial };

	if (comm.remote != NO_INDEX && OTF2_VERSION_MAJOR < 3)
		mpi->fault = "inter-communicators need libotf2 3.0";
	return table_intern(&mpi->comms, &comm, sizeof(comm.identity));
}

void otf2_mpi_put_message(struct otf2_mpi *mpi, OTF2_EvtWriter *events, uint64_t ns,
			  const struct trace_message *message, uint64_t process_location)
{
	const OTF2_CommRef comm = message->members ? comm_ref(mpi, message) : OTF2_UNDEFINED_COMM;
	const uint32_t peer = (uint32_t)message->peer, tag = (uint32_t)message->tag;

	if (message->members)
		cover_rank(mpi, message->members->own_rank);
	if (message->members && !mpi->fault)
		mpi->locations.items[message->members->own_rank] = process_location + 1;
	switch (message->kind) {
	case MESSAGE_SEND:
		OTF2_EvtWriter_MpiSend(events, NULL, ns, peer, comm, tag, message->bytes);
		break;
	case MESSAGE_RECV:
		OTF2_EvtWriter_MpiRecv(events, NULL, ns, peer, comm, tag, message->bytes);
		break;
	case MESSAGE_ISEND:
		OTF2_EvtWriter_MpiIsend(events, NULL, ns, peer, comm, tag, message->bytes, message->number);
		break;
	case MESSAGE_IRECV:
		OTF2_EvtWriter_MpiIrecv(events, NULL, ns, peer, comm, tag, message->bytes, message->number);
		break;
	case MESSAGE_IRECV_POSTED:
		OTF2_EvtWriter_MpiIrecvRequest(events, NULL, ns, message->number);
		break;
	case MESSAGE_ISEND_DONE:
		OTF2_EvtWriter_MpiIsendComplete(events, NULL, ns, message->number);
		break;
	default:
		OTF2_EvtWriter_MpiRequestCancelled(events, NULL, ns, message->number);
	}
}

static void put_comm(const struct otf2_mpi *mpi, OTF2_GlobalDefWriter *out, OTF2_CommRef ref,
		     OTF2_StringRef unnamed, OTF2_StringRef world)
{
	const struct otf2_comm *comm = &mpi->comms.items[ref];
	const struct trace_group *local = &mpi->groups.items[comm->local - FIRST_GROUP].members;
	const OTF2_StringRef name = comm->is_first && local->size > 1 ? world : unnamed;

#if OTF2_VERSION_MAJOR >= 3
	if (comm->remote != NO_INDEX)
		OTF2_GlobalDefWriter_WriteInterComm(out, ref, unnamed, comm->local, comm->remote,
						    OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
	else
		OTF2_GlobalDefWriter_WriteComm(out, ref, name, comm->local, OTF2_UNDEFINED_COMM,
					       OTF2_COMM_FLAG_NONE);
#else
	OTF2_GlobalDefWriter_WriteComm(out, ref, name, comm->local, OTF2_UNDEFINED_COMM);
#endif
}

void otf2_mpi_put_definitions(const struct otf2_mpi *mpi, OTF2_GlobalDefWriter *out, OTF2_StringRef unnamed,
			      OTF2_StringRef world)
{
	if (!mpi->comms.count)
		return;

	uint64_t *members = allocate(mpi->locations.count, sizeof(*members));

	for (uint32_t rank = 0; rank < mpi->locations.count; rank++)
		members[rank] =
			mpi->locations.items[rank] ? mpi->locations.items[rank] - 1 : OTF2_UNDEFINED_LOCATION;
	OTF2_GlobalDefWriter_WriteGroup(out, LOCATIONS_GROUP, unnamed, OTF2_GROUP_TYPE_COMM_LOCATIONS,
					OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, mpi->locations.count,
					members);
	for (uint32_t i = 0; i < mpi->groups.count; i++) {
		const struct trace_group *group = &mpi->groups.items[i].members;

		for (uint64_t rank = 0; rank < group->size; rank++)
			members[rank] = trace_group_member(group, rank);
		OTF2_GlobalDefWriter_WriteGroup(out, FIRST_GROUP + i, unnamed, OTF2_GROUP_TYPE_COMM_GROUP,
						OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
						(uint32_t)group->size, members);
	}
	for (uint32_t i = 0; i < mpi->comms.count; i++)
		put_comm(mpi, out, i, unnamed, world);
	free(members);
}

void otf2_mpi_free(struct otf2_mpi *mpi)
{
	for (uint32_t i = 0; i < mpi->groups.count; i++)
		array_free(&mpi->groups.items[i].members.runs);
	table_free(&mpi->groups);
	table_free(&mpi->comms);
	array_free(&mpi->locations);
}

#endif
