/* rank_block.h - what remains of an MPI rank once its tree has gone into a sum: its flat profile. A large job
 * has hundreds of millions of these costs, so they are packed, into about three bytes each. */
#ifndef ANALYSE_MODEL_RANK_BLOCK_H
#define ANALYSE_MODEL_RANK_BLOCK_H

#include "analyse/base/array.h"
#include "analyse/base/varint.h"

/* Idle time is that in OpenMP's waits and in the threads that an MPI library has started for itself. */
enum __attribute__((packed)) cost_part { COST_OUTSIDE_MPI, COST_IN_MPI, COST_IDLE };
enum { COST_PART_BITS = 2 };

/* What one function cost a rank. A COST_IDLE repeats a part of a COST_OUTSIDE_MPI. */
struct rank_cost {
	uint32_t frame; /* any frame of the function; 0 for the root */
	enum cost_part part;
	int64_t self, cumulative;
};

/* A rank's flat profile for one counter is the sum of its blocks. Set the first three members, add the costs,
 * and then call rank_block_finish(). */
struct rank_block {
	int64_t rank;
	uint32_t column;
	int64_t period; /* its costs are stored as multiples of this */
	uint32_t last_frame;
	ARRAY(unsigned char) bytes; /* for array_free() */
};

/* The cost is in periods of the block. */
void rank_block_add(struct rank_block *block, struct rank_cost cost);

/* Gives back the room that was kept for more costs. */
void rank_block_finish(struct rank_block *block);

/* Returns a block with bytes of its own. Unless `frames` is NULL, it gives the copy's frame for each. */
struct rank_block rank_block_copy(const struct rank_block *block, const uint32_t *frames);

/* A walk over a block starts as all zeroes. */
struct rank_walk {
	uint32_t offset;
	struct rank_cost cost; /* in the counter's unit */
};

/* Moves the walk to the block's next cost, or returns false at the end. */
static inline bool rank_block_step(const struct rank_block *block, struct rank_walk *walk)
{
	if (walk->offset == block->bytes.count)
		return false;
	const unsigned char *at = block->bytes.items + walk->offset;
	const uint64_t head = varint_take_whole(&at);

	walk->cost.frame += (uint32_t)varint_to_signed(head >> COST_PART_BITS);
	walk->cost.part = (enum cost_part)(head % (1 << COST_PART_BITS));
	walk->cost.self = (int64_t)varint_take_whole(&at) * block->period;
	walk->cost.cumulative = (int64_t)varint_take_whole(&at) * block->period;
	walk->offset = (uint32_t)(at - block->bytes.items);
	return true;
}

#endif
