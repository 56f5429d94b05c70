#include "analyse/transform/scaled_profile.h"

struct scaler {
	uint32_t numerator, denominator;
	int64_t period;
	uint64_t remainder; /* below the denominator */
	int64_t sum;        /* of the results */
};

struct node_place {
	uint64_t node; /* the sort key */
	uint32_t place;
};

static struct scaler scaler_start(uint32_t numerator, uint32_t denominator, int64_t period)
{
	return (struct scaler){ numerator, denominator, period, denominator / 2, 0 };
}

/* The sum of the results never passes PROFILE_MAX_TOTAL. */
static int64_t scale(struct scaler *scaler, int64_t amount)
{
	unsigned __int128 product =
		(unsigned __int128)(amount / scaler->period) * scaler->numerator + scaler->remainder;
	unsigned __int128 periods = product / scaler->denominator;
	uint64_t room = (uint64_t)((PROFILE_MAX_TOTAL - scaler->sum) / scaler->period);
	int64_t result = (int64_t)(periods < room ? periods : room) * scaler->period;

	scaler->remainder = (uint64_t)(product % scaler->denominator);
	scaler->sum += result;
	return result;
}

/* The places of one stack are taken in a row, so a stack that costs the same in every run comes out exactly.
 */
static void scale_column(struct column *column, const struct profile *original,
			 const struct node_place *order, uint32_t numerator, uint32_t denominator)
{
	const struct column before = *column;
	struct scaler counts = scaler_start(numerator, denominator, 1);
	struct scaler values = scaler_start(numerator, denominator, column->counter.period), peaks = values;
	bool is_sum = column->counter.combine == COMBINE_SUM;

	column->amounts = (typeof(column->amounts)){ 0 };
	array_extend(&column->amounts, before.amounts.count);
	for (uint32_t i = 0; i < original->places.count; i++) {
		struct amount amount = column_amount(&before, order[i].place);

		if (!amount_is_zero(amount))
			column->amounts.items[order[i].place] =
				(struct amount){ scale(&counts, amount.count),
						 is_sum ? scale(&values, amount.value) : amount.value,
						 is_sum ? scale(&peaks, amount.peak) : amount.peak };
	}
	column->total = is_sum ? (struct amount){ counts.sum, values.sum, peaks.sum }
			       : (struct amount){ counts.sum, before.total.value, before.total.peak };
}

static struct rank_block scale_block(const struct rank_block *block, const struct counter *counter,
				     uint32_t numerator, uint32_t denominator)
{
	struct rank_block scaled = { .rank = block->rank,
				     .column = block->column,
				     .period = counter->period };
	const struct scaler fresh = counter->combine == COMBINE_SUM
					    ? scaler_start(numerator, denominator, counter->period)
					    : scaler_start(1, 1, counter->period);

	for (struct rank_walk walk = { 0 }; rank_block_step(block, &walk);) {
		struct scaler self = fresh, cumulative = fresh;
		struct rank_cost cost = walk.cost;

		cost.self = scale(&self, cost.self) / counter->period;
		cost.cumulative = scale(&cumulative, cost.cumulative) / counter->period;
		rank_block_add(&scaled, cost);
	}
	rank_block_finish(&scaled);
	return scaled;
}

void scaled_profile_init(struct profile *scaled, const struct profile *original, uint32_t numerator,
			 uint32_t denominator)
{
	struct node_place *order = allocate(original->places.count, sizeof(*order));

	for (uint32_t i = 0; i < original->places.count; i++)
		order[i] = (struct node_place){ original->places.items[i].node, i };
	sort(order, original->places.count, sizeof(*order), compare_first_uint64, NULL);
	*scaled = *original;
	scaled->scale = (double)numerator / denominator;
	scaled->columns = (typeof(scaled->columns)){ 0 };
	scaled->rank_blocks = (typeof(scaled->rank_blocks)){ 0 };
	for (uint32_t i = 0; i < original->columns.count; i++) {
		*array_push(&scaled->columns) = original->columns.items[i];
		scale_column(&scaled->columns.items[i], original, order, numerator, denominator);
	}
	for (uint32_t i = 0; i < original->rank_blocks.count; i++) {
		const struct rank_block *block = &original->rank_blocks.items[i];

		*array_push(&scaled->rank_blocks) = scale_block(
			block, &original->columns.items[block->column].counter, numerator, denominator);
	}
	free(order);
}

void scaled_profile_free(struct profile *scaled)
{
	for (uint32_t i = 0; i < scaled->columns.count; i++)
		array_free(&scaled->columns.items[i].amounts);
	for (uint32_t i = 0; i < scaled->rank_blocks.count; i++)
		array_free(&scaled->rank_blocks.items[i].bytes);
	array_free(&scaled->columns);
	array_free(&scaled->rank_blocks);
}
