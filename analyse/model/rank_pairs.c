#include "analyse/model/rank_pairs.h"

#include <inttypes.h>

static void add_to_blocks(struct rank_pairs *pairs, struct rank_pair pair)
{
	struct rank_pair key = { .from = pair.from & -pairs->block, .to = pair.to & -pairs->block };
	struct rank_pair *sum = table_entry(&pairs->table, &key, offsetof(struct rank_pair, messages));

	sum->messages += pair.messages;
	sum->bytes += pair.bytes;
}

static void widen_blocks(struct rank_pairs *pairs, int64_t block)
{
	typeof(pairs->table) old = pairs->table;

	pairs->table = (typeof(old)){ 0 };
	pairs->block = block;
	for (uint32_t i = 0; i < old.count; i++)
		add_to_blocks(pairs, old.items[i]);
	table_free(&old);
}

bool rank_pairs_add(struct rank_pairs *pairs, struct rank_pair pair, int64_t block)
{
	if (pair.messages > INT64_MAX - pairs->messages || pair.bytes > INT64_MAX - pairs->bytes)
		return false;
	pairs->messages += pair.messages;
	pairs->bytes += pair.bytes;
	if (block > pairs->block)
		widen_blocks(pairs, block);
	add_to_blocks(pairs, pair);
	while (pairs->table.count > RANK_PAIRS_MOST)
		widen_blocks(pairs, 2 * pairs->block);
	return true;
}

static int compare_ranks(const void *left, const void *right, void *unused)
{
	const struct rank_pair *a = left, *b = right;

	(void)unused;
	return COMPARE(a->from, b->from) ?: COMPARE(a->to, b->to);
}

static int compare_bytes(const void *left, const void *right, void *unused)
{
	const struct rank_pair *a = left, *b = right;

	return COMPARE(b->bytes, a->bytes) ?: COMPARE(b->messages, a->messages) ?: compare_ranks(a, b, unused);
}

static int compare_messages(const void *left, const void *right, void *unused)
{
	const struct rank_pair *a = left, *b = right;

	return COMPARE(b->messages, a->messages) ?: compare_bytes(a, b, unused);
}

static struct rank_pair *sorted_copy(const struct rank_pairs *pairs,
				     int (*compare)(const void *, const void *, void *))
{
	struct rank_pair *copy = allocate(pairs->table.count, sizeof(*copy));

	for (uint32_t i = 0; i < pairs->table.count; i++)
		copy[i] = pairs->table.items[i];
	sort(copy, pairs->table.count, sizeof(*copy), compare, NULL);
	return copy;
}

struct rank_pair *rank_pairs_by_rank(const struct rank_pairs *pairs)
{
	return sorted_copy(pairs, compare_ranks);
}

struct rank_pair *rank_pairs_by_bytes(const struct rank_pairs *pairs)
{
	return sorted_copy(pairs, compare_bytes);
}

struct rank_pair *rank_pairs_by_messages(const struct rank_pairs *pairs)
{
	return sorted_copy(pairs, compare_messages);
}

const char *rank_block_text(int64_t first, int64_t block, int64_t ranks, struct strings *strings)
{
	int64_t last = (first < ranks && ranks - first < block ? ranks : first + block) - 1;

	return last > first ? strings_format(strings, "%" PRId64 "-%" PRId64, first, last)
			    : strings_format(strings, "%" PRId64, first);
}
