#include "analyse/model/rank_block.h"

void rank_block_add(struct rank_block *block, struct rank_cost cost)
{
	const uint64_t step = varint_from_signed((int64_t)cost.frame - block->last_frame);
	const uint32_t start = block->bytes.count;

	array_extend(&block->bytes, (size_t)start + 3 * VARINT_MAX_BYTES);
	unsigned char *at = varint_put(block->bytes.items + start, step << COST_PART_BITS | cost.part);
	at = varint_put(at, (uint64_t)cost.self);
	at = varint_put(at, (uint64_t)cost.cumulative);
	block->bytes.count = (uint32_t)(at - block->bytes.items);
	block->last_frame = cost.frame;
}

/* realloc() would leave a small hole behind each block. */
void rank_block_finish(struct rank_block *block)
{
	unsigned char *roomy = block->bytes.items;

	if (!roomy)
		return;
	block->bytes.items = memcpy(allocate(block->bytes.count, 1), roomy, block->bytes.count);
	block->bytes.capacity = block->bytes.count;
	free(roomy);
}

struct rank_block rank_block_copy(const struct rank_block *block, const uint32_t *frames)
{
	struct rank_block copy = { .rank = block->rank, .column = block->column, .period = block->period };
	struct rank_block in_periods = *block;

	in_periods.period = 1;
	for (struct rank_walk walk = { 0 }; rank_block_step(&in_periods, &walk);) {
		struct rank_cost cost = walk.cost;

		cost.frame = frames ? frames[cost.frame] : cost.frame;
		rank_block_add(&copy, cost);
	}
	rank_block_finish(&copy);
	return copy;
}
