/* traffic.c - reads the facts about MPI's messages and about files: sizes, mpi-peers and path-groups. */
#include "analyse/read/dump/dump_reader.h"

#include <string.h>

#include "analyse/base/digits.h"

int traffic_read_sizes_fact(const struct fact *fact)
{
	struct dump_reader *reader = fact->reader;
	struct size_bar bar = { .process = reader->process };

	if (facts_read_fields(fact, &bar, size_bar_fields) < 0)
		return -1;
	if (!bar.counter || bar.min < 0 || bar.max < bar.min || bar.count < 0 || bar.bytes < 0)
		return error_set(
			fact->err,
			"a bar of sizes needs a counter, a min, a max of at least that, a count and bytes");
	if (!reader->is_skipping && !reader->options->drop_labels)
		*array_push(&reader->profile->size_bars) = bar;
	return 0;
}

/* Whether the options keep what these ranks have sent. A block cannot be taken apart, so it is left out
 * unless all of its ranks are wanted. */
static bool keeps_senders(const struct dump_reader *reader, int64_t first, int64_t block)
{
	struct rank_set senders = { 0 }, wanted = { 0 };

	if (!reader->options->ranks)
		return true;
	rank_set_add(&senders, first, first + block - 1);
	rank_set_add_part(&wanted, &senders, reader->options->ranks, true);
	int64_t count = rank_set_size(&wanted);
	reader->profile->lacks_pairs |= count && count < block;
	rank_set_free(&senders);
	rank_set_free(&wanted);
	return count == block;
}

static int add_pairs(const struct fact *fact, const char *at, int64_t from, int64_t block)
{
	struct profile *profile = fact->reader->profile;

	while (*(at += strspn(at, " "))) {
		struct rank_pair pair = { .from = from == ABSENT ? 0 : from };

		if (!syntax_take_signed(&at, '\0', &pair.to) ||
		    !syntax_take_signed(&at, ':', &pair.messages) ||
		    !syntax_take_signed(&at, ':', &pair.bytes) || (*at && *at != ' ') ||
		    (pair.to | pair.messages | pair.bytes) < 0 || pair.to > RANK_MAX || pair.to % block)
			return error_set(fact->err,
					 "what was sent is not of the form PEER:MESSAGES:BYTES, with "
					 "a rank that is a multiple of the block");
		/* A process that was started without a launcher is rank 0, and can send only to itself. */
		if (from == ABSENT && pair.to)
			profile_warn(profile,
				     "MPI_BYTES of a process whose rank is unknown are in no pair of ranks.");
		else if (!rank_pairs_add(&profile->rank_pairs, pair, block))
			return error_set(fact->err, "the total of what the ranks have sent is too large");
	}
	return 0;
}

/* The list is not read through facts_read_fields(), which would keep its text in the pool. */
int traffic_read_peers_fact(const struct fact *fact)
{
	const struct dump_reader *reader = fact->reader;
	int64_t from = ABSENT, block = 1;
	const char *sent = "";
	bool is_valid = true;

	for (char *text, *rest = fact->value; (text = strsep(&rest, ","));) {
		const char *name = strsep(&text, "=");

		if (text && !strcmp(name, "block"))
			is_valid &= digits_parse_decimal(text, &block);
		else if (text && !strcmp(name, "from"))
			is_valid &= digits_parse_decimal(text, &from);
		else if (text && !strcmp(name, "sent"))
			sent = text;
	}
	if (!is_valid || block < 1 || (block & (block - 1)) || block - 1 > RANK_MAX || from > RANK_MAX ||
	    (from != ABSENT && from % block))
		return error_set(fact->err,
				 "a block of ranks must be a power of two, and start at a multiple of that");
	if (reader->options->drop_labels ||
	    (from == ABSENT ? reader->is_skipping : !keeps_senders(reader, from, block)))
		return 0;
	if (from == ABSENT && reader->process != ABSENT)
		from = reader->profile->processes.items[reader->process].mpi_rank;
	return add_pairs(fact, sent, from, block);
}

int traffic_read_groups_fact(const struct fact *fact)
{
	struct profile *profile = fact->reader->profile;
	int64_t level;

	if (!digits_parse_decimal(fact->value, &level) || level > PATH_LAST_LEVEL)
		return error_set(fact->err, "'%.40s' is not a level of the groups of paths", fact->value);
	if (!fact->reader->options->drop_labels)
		path_groups_raise(&profile->paths, (uint32_t)level, profile->strings);
	return 0;
}
