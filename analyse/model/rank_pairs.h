/* rank_pairs.h - what MPI ranks have sent to one another by point-to-point and one-sided calls.
 * Beyond RANK_PAIRS_MOST pairs, the ranks are joined into blocks of a power of two. The smallest block that
 * fits is taken, and more pairs never make it smaller, so the result does not depend on the order of the
 * inputs or on earlier merges. */
#ifndef ANALYSE_MODEL_RANK_PAIRS_H
#define ANALYSE_MODEL_RANK_PAIRS_H

#include <stdbool.h>

#include "analyse/base/array.h"
#include "analyse/base/strings.h"

/* That is 512 ranks that all talk to each other, or 10,000 with 26 neighbours each. */
enum { RANK_PAIRS_MOST = 1 << 18 };

struct rank_pair {
	int64_t from, to; /* the first rank of each block; they are the key */
	int64_t messages, bytes;
};

/* Starts as all zeroes. */
struct rank_pairs {
	TABLE(struct rank_pair) table;
	int64_t block; /* how many ranks `from` and `to` each stand for; 0 while there are no pairs */
	int64_t messages, bytes; /* of all pairs */
};

/* Adds a pair of blocks of this size. No number may be negative. Returns false, and changes nothing, if a
 * total would overflow. */
bool rank_pairs_add(struct rank_pairs *pairs, struct rank_pair pair, int64_t block);

/* These return a copy of the pairs, for free(): in the order of their ranks, or with the most bytes or
 * messages first. */
struct rank_pair *rank_pairs_by_rank(const struct rank_pairs *pairs);
struct rank_pair *rank_pairs_by_bytes(const struct rank_pairs *pairs);
struct rank_pair *rank_pairs_by_messages(const struct rank_pairs *pairs);

/* Returns "3" or "8-15", interned, for the block that starts at `first` in a job of so many ranks. */
const char *rank_block_text(int64_t first, int64_t block, int64_t ranks, struct strings *strings);

#endif
