/* peers.c - a hash table of fixed size. When it has too many peers, it joins them in pairs of neighbours. */
#include "lib/modes/mpi/peers.h"

#include "lib/base/arena.h"
#include "lib/dump/format.h"

#include <string.h>

enum { MOST_PEERS = 1024, SLOT_BITS = 11, SLOTS = 1 << SLOT_BITS };

struct peer {
	uint64_t block, messages, bytes; /* a slot without messages is free */
};

struct mpi_peers {
	unsigned shift, used; /* a block has 2^shift ranks */
	struct peer slots[SLOTS], moving[MOST_PEERS];
};

INLINE struct peer *slot_of(struct mpi_peers *peers, uint64_t block)
{
	size_t i = block * GOLDEN_RATIO >> (64 - SLOT_BITS);

	while (peers->slots[i].messages && peers->slots[i].block != block)
		i = (i + 1) % SLOTS;
	return &peers->slots[i];
}

INLINE void add(struct mpi_peers *peers, struct peer *slot, struct peer more)
{
	peers->used += !slot->messages;
	*slot = (struct peer){ more.block, slot->messages + more.messages, slot->bytes + more.bytes };
}

static RARE void coarsen(struct mpi_peers *peers)
{
	size_t count = 0;

	for (size_t i = 0; i < SLOTS && count < MOST_PEERS; i++)
		if (peers->slots[i].messages)
			peers->moving[count++] = peers->slots[i];
	memset(peers->slots, 0, sizeof(peers->slots));
	peers->used = 0;
	peers->shift++;
	for (struct peer *peer = peers->moving; peer < peers->moving + count; peer++) {
		peer->block /= 2;
		add(peers, slot_of(peers, peer->block), *peer);
	}
}

bool mpi_peers_add(struct mpi_peers **table, uint32_t rank, uint64_t bytes)
{
	if (unlikely(!*table))
		*table = arena_take_sparse(sizeof(**table));

	struct mpi_peers *peers = *table;

	for (; peers; coarsen(peers)) {
		struct peer *slot = slot_of(peers, rank >> peers->shift);

		if (likely(slot->messages || peers->used < MOST_PEERS)) {
			add(peers, slot, (struct peer){ rank >> peers->shift, 1, bytes });
			return true;
		}
	}
	return false;
}

void mpi_peers_clear(struct mpi_peers *peers)
{
	if (peers)
		memset(peers, 0, offsetof(struct mpi_peers, moving));
}

void mpi_peers_write(const struct mpi_peers *peers)
{
	bool is_first = true;

	if (!peers || !peers->used)
		return;
	format_fact("mpi-peers");
	format_number("block", UINT64_C(1) << peers->shift);
	format_text("sent", "");
	for (const struct peer *peer = peers->slots; peer < peers->slots + SLOTS; peer++) {
		if (!peer->messages)
			continue;
		format_signed(is_first ? 0 : ' ', (int64_t)(peer->block << peers->shift));
		format_signed(':', (int64_t)peer->messages);
		format_signed(':', (int64_t)peer->bytes);
		is_first = false;
	}
	format_end_fact();
}
