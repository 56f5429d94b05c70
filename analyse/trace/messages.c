#include "analyse/trace/messages.h"

#define HASH_OF(...) \
	hash_bytes((const char *)(const uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }))

void trace_group_add(struct trace_group *group, uint64_t first, uint64_t length)
{
	*array_push(&group->runs) = (struct trace_run){ group->size, first };
	group->size += length;
	group->hash = HASH_OF(group->hash, first, length);
}

uint64_t trace_group_member(const struct trace_group *group, uint64_t rank)
{
	const struct trace_run *run =
		&group->runs.items[COUNT_UP_TO(group->runs.items, group->runs.count, rank, rank) - 1];

	return run->first + (rank - run->rank);
}

const struct trace_group *trace_members_peers(const struct trace_members *members)
{
	return members->remote.size ? &members->remote : &members->local;
}

/* What is local at one end of an inter-communicator is remote at the other, and so the two are added. */
uint64_t message_communicator(const struct trace_message *message)
{
	return HASH_OF(message->members->local.hash + message->members->remote.hash, message->serial);
}

void message_pairs_add(struct message_pairs *pairs, const struct trace_message *message)
{
	const bool is_receipt = message_is_receipt(message);
	const uint64_t own = message->members->own_rank, communicator = message_communicator(message);
	const uint64_t other = trace_group_member(trace_members_peers(message->members), message->peer);

	*array_push(&pairs->messages) = (struct message_pair){
		.number = message->number,
		.channel = HASH_OF(communicator, is_receipt ? other : own, is_receipt ? own : other,
				   message->tag),
		.is_receipt = is_receipt,
	};
}

void message_pairs_settle(struct message_pairs *pairs)
{
	struct channel_end {
		uint64_t channel, is_receipt, messages;
	};
	TABLE(struct channel_end) ends = { 0 };

	array_sort(&pairs->messages, compare_first_uint64, NULL);
	for (uint32_t i = 0; i < pairs->messages.count; i++) {
		struct message_pair *pair = &pairs->messages.items[i];
		struct channel_end end = { pair->channel, pair->is_receipt, 0 };
		const uint64_t place =
			table_entry(&ends, &end, offsetof(struct channel_end, messages))->messages++;

		pair->id = pair->channel + place;
	}
	table_free(&ends);
}

uint64_t message_pairs_id(const struct message_pairs *pairs, const struct trace_message *message)
{
	return pairs->messages
		.items[COUNT_UP_TO(pairs->messages.items, pairs->messages.count, number, message->number) - 1]
		.id;
}
