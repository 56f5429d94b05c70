/* messages.h - MPI's messages in a trace, and the members of the communicators that they go through. */
#ifndef ANALYSE_TRACE_MESSAGES_H
#define ANALYSE_TRACE_MESSAGES_H

#include <stdbool.h>

#include "analyse/base/array.h"

/* Consecutive ranks of MPI_COMM_WORLD from `first` on, which have the ranks from `rank` on in their group. */
struct trace_run {
	uint64_t rank, first;
};

struct trace_group {
	ARRAY(struct trace_run) runs;
	uint64_t size;
	uint64_t hash; /* of the members, in their order */
};

struct trace_members {
	uint64_t id;                      /* must come first, since these are sorted by their first member */
	struct trace_group local, remote; /* `remote` is empty unless it is an inter-communicator's */
	uint64_t own_rank;                /* in MPI_COMM_WORLD */
};

/* The values are those of ipp-trace(5). */
enum message_kind {
	MESSAGE_SEND,
	MESSAGE_RECV,
	MESSAGE_ISEND,
	MESSAGE_IRECV,
	MESSAGE_IRECV_POSTED,
	MESSAGE_ISEND_DONE,
	MESSAGE_CANCELLED,
	MESSAGE_KINDS
};

struct trace_message {
	enum message_kind kind;
	uint64_t number;
	/* The kinds after MESSAGE_IRECV have none of the rest, and `members` is then NULL. */
	const struct trace_members *members;
	uint64_t serial, peer, tag, bytes;
};

static inline bool message_is_receipt(const struct trace_message *message)
{
	return message->kind == MESSAGE_RECV || message->kind == MESSAGE_IRECV;
}

void trace_group_add(struct trace_group *group, uint64_t first, uint64_t length);

/* Gives the rank in MPI_COMM_WORLD for a rank below the group's size. */
uint64_t trace_group_member(const struct trace_group *group, uint64_t rank);

/* The group in which the peers of messages have their ranks. */
const struct trace_group *trace_members_peers(const struct trace_members *members);

/* Identifies the communicator of a message that has `members`, alike in the traces of all processes. */
uint64_t message_communicator(const struct trace_message *message);

/* Gives a send and its receipt the same id, although each process's trace is read alone. MPI matches the
 * messages with one communicator, sender, receiver and tag in the order in which they were posted at each
 * end. It starts as zeroes. Add all messages of one process that have `members`, then call
 * message_pairs_settle(). */
struct message_pair {
	uint64_t number, channel, is_receipt, id;
};

struct message_pairs {
	ARRAY(struct message_pair) messages;
};

void message_pairs_add(struct message_pairs *pairs, const struct trace_message *message);
void message_pairs_settle(struct message_pairs *pairs);
uint64_t message_pairs_id(const struct message_pairs *pairs, const struct trace_message *message);

#endif
