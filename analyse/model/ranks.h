/* ranks.h - sets of MPI ranks. */
#ifndef ANALYSE_MODEL_RANKS_H
#define ANALYSE_MODEL_RANKS_H

#include <stdbool.h>

#include "analyse/base/array.h"
#include "analyse/base/error.h"
#include "analyse/base/strings.h"

#define RANK_MAX INT32_MAX

/* If a job has more ranks than this, their call trees are kept only as a sum. */
#define RANKS_WITH_TREES 64

struct rank_range {
	uint64_t first, last;
};

/* Starts as all zeroes. The ranges rise, and no two touch. */
struct rank_set {
	ARRAY(struct rank_range) ranges;
};

/* Adds the ranks of "0,2,8-15". */
int rank_set_parse(struct rank_set *set, const char *text, struct error *err);
void rank_set_add(struct rank_set *set, int64_t first, int64_t last);

/* Adds the ranks of `from` that `other` has too or, if `shared` is false, that it lacks. */
void rank_set_add_part(struct rank_set *set, const struct rank_set *from, const struct rank_set *other,
		       bool shared);

bool rank_set_has(const struct rank_set *set, int64_t rank);
int64_t rank_set_size(const struct rank_set *set);

/* Returns interned text that rank_set_parse() can read. If there are more than `most` ranges, the rest are
 * only counted, as in "0,2 and 5 more". */
const char *rank_set_text(const struct rank_set *set, uint32_t most, struct strings *strings);

/* Returns "rank 3" or "ranks 0-2,5", interned and short enough for a sentence. */
const char *rank_set_phrase(const struct rank_set *set, struct strings *strings);

void rank_set_free(struct rank_set *set);

#endif
