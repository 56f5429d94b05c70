/* slice.h - one counter of a profile, narrowed to some labels, and summed in all the ways that pages show.
 * Once it is built, any thread may read it. */
#ifndef NAVIGATOR_DATA_SLICE_H
#define NAVIGATOR_DATA_SLICE_H

#include "navigator/data/ranking.h"
#include "navigator/data/stacks.h"

struct scope {
	uint32_t counter;           /* an index of the run's */
	const char *values[FACETS]; /* NULL for all */
};

/* How many facets it narrows. */
unsigned scope_filters(const struct scope *scope);

/* A stack is as wide as its larger side, and widths add up even where values are maxima. */
struct weight {
	int64_t value, before, width;
};

struct line_cost {
	struct weight self, total;
};

/* What one set of labels has at one node. */
struct share {
	uint32_t node, label; /* of the view, and of that side's run */
	int64_t value;
};

struct slice {
	struct ranking ranking;
	const char *caveat; /* a sentence to show with it, or NULL */
	/* Without a tree there is only the ranking, and `stacks` is NULL. */
	const struct stacks *stacks;
	struct view view;        /* has only the stacks that have values, and borrows its functions */
	struct weight *totals;   /* by node */
	uint32_t *rows;          /* by function: an index of the ranking, if the function is in the tree */
	struct line_cost *lines; /* by line of `stacks` */
	ARRAY(struct share) shares[SIDES];
};

/* Fills a zeroed slice from the trees. runs[SIDE_BASELINE] is NULL, or has the counter and a tree. */
int slice_sum(struct slice *slice, const struct stacks *stacks, const struct run *const runs[SIDES],
	      const struct scope *scope, struct error *err);
void slice_free(struct slice *slice);

struct weight slice_self(const struct slice *slice, uint32_t node);

/* Returns, for free(), whether each node is the function's or lies below one that is. */
bool *slice_nodes_under(const struct slice *slice, const struct row *row);

/* Nothing bounds the values in igprof's tables, so sums wrap instead of overflowing. */
static inline int64_t value_add(int64_t a, int64_t b, enum combine combine)
{
	return combine == COMBINE_SUM ? (int64_t)((uint64_t)a + (uint64_t)b) : combined(combine, a, b);
}

static inline void weight_add(struct weight *sum, struct weight part, enum combine combine)
{
	sum->value = value_add(sum->value, part.value, combine);
	sum->before = value_add(sum->before, part.before, combine);
	sum->width += part.width;
}

static inline struct weight weight_of_side(enum side side, int64_t value)
{
	return side == SIDE_RUN ? (struct weight){ .value = value } : (struct weight){ .before = value };
}

static inline uint64_t weight_size(struct weight weight)
{
	return change_size(weight.value, weight.before);
}

#endif
