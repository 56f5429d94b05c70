/* rank_costs.c - reads the facts about summed MPI ranks. A merged dump of many ranks holds one call tree for
 * their sum, a "summed-ranks" fact that lists them, and "rank-costs" facts with each one's flat profile. */
#include <string.h>

#include "analyse/base/digits.h"
#include "analyse/read/dump/dump_reader.h"

int rank_costs_read_ranks_fact(const struct fact *fact)
{
	struct dump_reader *reader = fact->reader;
	const struct rank_set *wanted = reader->options->ranks;
	struct rank_set listed = { 0 };

	if (reader->frames_defined || reader->processes || reader->lists_summed_ranks)
		return error_set(fact->err,
				 "the summed ranks must be given once, before any process or tree");
	int rc = rank_set_parse(&listed, syntax_unescape(fact->value), fact->err);
	if (rc == 0) {
		reader->lists_summed_ranks = true;
		rank_set_add_part(&reader->summed_ranks, &listed, wanted ?: &listed, true);
		rank_set_add_part(&reader->profile->summed_ranks, &listed, wanted ?: &listed, true);
		reader->profile->lacks_rank_costs |=
			reader->summed_ranks.ranges.count &&
			(line_filter_exists(&reader->options->filter) || reader->options->has_range);
		/* The sum cannot be taken apart, so it is left out unless all of its ranks are wanted. */
		reader->is_skipping = rank_set_size(&reader->summed_ranks) < rank_set_size(&listed);
		reader->profile->lacks_stacks |= reader->is_skipping && reader->summed_ranks.ranges.count;
	}
	rank_set_free(&listed);
	return rc;
}

/* `most` is the largest number of periods that an amount may have. */
static inline bool take_amount(const char **at, int64_t most, int64_t *amount)
{
	return syntax_take_signed(at, ':', amount) && *amount <= most && *amount >= -most;
}

static inline bool take_cost(const char **at, int64_t most, bool may_fall, struct rank_cost *cost)
{
	return take_amount(at, most, &cost->self) && take_amount(at, most, &cost->cumulative) &&
	       (may_fall || (cost->self >= 0 && cost->self <= cost->cumulative));
}

static bool take_frame(const struct dump_reader *reader, const char **at, uint32_t *frame)
{
	uint64_t index;

	*frame = 0;
	if (**at == 'r' && string_starts(*at, "root")) {
		*at += strlen("root");
		return true;
	}
	if (!digits_take(at, 10, &index) || index >= reader->indexed_frames.count)
		return false;
	*frame = reader->indexed_frames.items[index];
	return true;
}

/* Reads entries of the form FRAME:SELF:CUMULATIVE, each perhaps followed by a second :SELF:CUMULATIVE for
 * the cost inside MPI calls. */
static bool take_costs(const struct dump_reader *reader, const char *at, enum cost_part part,
		       struct rank_block *block)
{
	const int64_t most = PROFILE_MAX_TOTAL / block->period;
	const struct counter *counter = &reader->profile->columns.items[block->column].counter;
	bool may_have_mpi = counter->combine == COMBINE_SUM;
	bool may_fall = may_have_mpi && reader->is_ranged && time_counter_may_fall(counter->name);

	while (syntax_next_item(&at)) {
		struct rank_cost cost = { .part = part };

		if (!take_frame(reader, &at, &cost.frame) || !take_cost(&at, most, may_fall, &cost))
			return false;
		rank_block_add(block, cost);
		if (*at == ':') {
			cost.part = COST_IN_MPI;
			if (!may_have_mpi || part == COST_IDLE || !take_cost(&at, most, may_fall, &cost))
				return false;
			rank_block_add(block, cost);
		}
		if (*at && *at != ' ')
			return false;
	}
	return true;
}

static int read_costs(const struct fact *fact, enum cost_part part)
{
	const struct dump_reader *reader = fact->reader;
	struct profile *profile = reader->profile;
	struct rank_block block = { .rank = ABSENT, .column = NO_INDEX };
	const char *costs = NULL, *counter = NULL;

	for (char *text, *rest = fact->value; (text = strsep(&rest, ","));) {
		const char *name = strsep(&text, "=");

		if (text && !strcmp(name, "mpi-rank") && !digits_parse_decimal(text, &block.rank))
			block.rank = ABSENT;
		else if (text && !strcmp(name, "counter"))
			counter = syntax_unescape(text);
		else if (text && !strcmp(name, "costs"))
			costs = text;
	}
	if (reader->options->has_range || (counter && profile_left_out(profile, counter)))
		return 0;
	block.column = counter ? profile_find_counter(profile, counter) : NO_INDEX;
	if (block.rank == ABSENT || block.column == NO_INDEX || !reader->periods[block.column] || !costs)
		return error_set(fact->err, "a rank's costs need its number and a counter of this dump");
	if (!rank_set_has(&reader->summed_ranks, block.rank))
		return reader->options->ranks ? 0 : error_set(fact->err, "these costs are of no summed rank");
	if (reader->options->drop_labels || !read_keeps_counter(reader->options, profile, block.column))
		return 0;
	block.period = reader->periods[block.column];
	if (!take_costs(reader, costs, part, &block)) {
		array_free(&block.bytes);
		return error_set(fact->err, "a rank's costs are not of the form FRAME:SELF:CUMULATIVE");
	}
	rank_block_finish(&block);
	*array_push(&profile->rank_blocks) = block;
	return 0;
}

int rank_costs_read_costs_fact(const struct fact *fact)
{
	return read_costs(fact, COST_OUTSIDE_MPI);
}

int rank_costs_read_idle_fact(const struct fact *fact)
{
	return read_costs(fact, COST_IDLE);
}
