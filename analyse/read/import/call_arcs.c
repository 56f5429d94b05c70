/* call_arcs.c - builds each stack from its innermost function outwards, by walking up the arcs. */
#include "analyse/read/import/call_arcs.h"

#include <math.h>

/* The number of chains of callers can grow exponentially. So a cost below this share of all time is not split
 * further, and goes to the most frequent caller alone. No chain is followed beyond MAX_DEPTH. */
#define MIN_SPLIT_SHARE 1e-5
enum { MAX_DEPTH = 512 };

struct stack_search {
	struct import *import;
	struct error *err;
	const struct call_arc *arcs; /* by callee, the largest count first */
	uint32_t *first_arcs;        /* by callee: the index of its first arc; one more item marks the end */
	uint32_t *outer_callers;     /* by frame: a caller that is nearer to an outermost function, or 0 */
	bool *is_in_chain;           /* by frame */
	uint32_t chain[MAX_DEPTH], depth; /* the stack so far, innermost first */
	double min_split_ns;

	/* The cost that is being divided. */
	uint32_t counter;
	double total_value, total_count;
	double added_share; /* the share of both totals that has been added so far */
};

static int compare_arcs(const void *left, const void *right, void *unused)
{
	const struct call_arc *a = left, *b = right;

	(void)unused;
	return COMPARE(a->callee, b->callee) ?: COMPARE(b->count, a->count) ?: COMPARE(a->caller, b->caller);
}

/* Returns the part of the total between two shares. Rounding both ends, rather than their difference, makes
 * the parts add up to the total. */
static uint64_t portion(double total, double from, double to)
{
	return (uint64_t)fmin(round(total * to) - round(total * from), 0x1p63);
}

static int add_chain(struct stack_search *search, double share)
{
	double from = search->added_share, to = search->added_share = fmin(1, search->added_share + share);
	uint32_t node;

	for (uint32_t i = 0; i < search->depth; i++)
		*array_push(&search->import->stack) = search->chain[i];
	/* A chain can end inside a cycle or at MAX_DEPTH. It is then continued to an outermost function. */
	for (uint32_t frame = search->outer_callers[search->chain[search->depth - 1]]; frame;
	     frame = search->outer_callers[frame])
		*array_push(&search->import->stack) = frame;
	return import_node(search->import, &node, search->err)
		       ?: import_add(search->import, search->counter, node,
				     portion(search->total_count, from, to),
				     portion(search->total_value, from, to), search->err);
}

/* Appends the frame to the chain, and divides the share among those of its callers that are not in the chain
 * already. Without may_split, the most frequent of them gets all of it. */
static int walk_callers(struct stack_search *search, uint32_t frame, double share, bool may_split)
{
	const struct call_arc *arcs = search->arcs;
	uint32_t first = search->first_arcs[frame], end = search->first_arcs[frame + 1];
	double calls = 0;
	int rc = 0;

	search->chain[search->depth++] = frame;
	search->is_in_chain[frame] = true;
	may_split = may_split && share * search->total_value >= search->min_split_ns;
	for (uint32_t i = first; search->depth < MAX_DEPTH && i < end && (may_split || calls == 0); i++)
		calls += search->is_in_chain[arcs[i].caller] ? 0 : (double)arcs[i].count;
	if (calls == 0)
		rc = add_chain(search, share);
	for (uint32_t i = first; rc == 0 && calls > 0 && i < end; i++)
		if (!search->is_in_chain[arcs[i].caller] && arcs[i].count) {
			rc = walk_callers(search, arcs[i].caller, share * (double)arcs[i].count / calls,
					  may_split);
			if (!may_split)
				break;
		}
	search->is_in_chain[frame] = false;
	search->depth--;
	return rc;
}

/* Returns stack_search.outer_callers, for free(). The search starts at the functions without callers. */
static uint32_t *find_outer_callers(const struct call_arc *arcs, uint32_t count, uint32_t frames)
{
	uint32_t *callers = allocate(frames, sizeof(*callers));
	bool *is_unreached = allocate(frames, sizeof(*is_unreached)), has_grown = true;

	for (uint32_t i = 0; i < count; i++)
		is_unreached[arcs[i].callee] |= arcs[i].count && arcs[i].caller != arcs[i].callee;
	for (unsigned pass = 0; has_grown && pass < MAX_DEPTH; pass++) {
		has_grown = false;
		for (uint32_t i = 0; i < count; i++)
			if (arcs[i].count && is_unreached[arcs[i].callee] && !is_unreached[arcs[i].caller]) {
				callers[arcs[i].callee] = arcs[i].caller;
				is_unreached[arcs[i].callee] = false;
				has_grown = true;
			}
	}
	free(is_unreached);
	return callers;
}

int call_arcs_add_stacks(struct import *import, struct call_arc *arcs, uint32_t arc_count,
			 const struct self_cost *costs, uint32_t cost_count, uint32_t time_counter,
			 uint32_t calls_counter, struct error *err)
{
	/* The number of frames stays as it is, since import_node() adds one only for an empty stack. */
	uint32_t frames = import->profile->frames.count;
	struct stack_search search = { import,
				       err,
				       arcs,
				       allocate((size_t)frames + 1, sizeof(uint32_t)),
				       .is_in_chain = allocate(frames, sizeof(bool)),
				       .counter = time_counter };
	int rc = 0;

	sort(arcs, arc_count, sizeof(*arcs), compare_arcs, NULL);
	search.outer_callers = find_outer_callers(arcs, arc_count, frames);
	for (uint32_t frame = 0, arc = 0; frame <= frames; frame++) {
		while (arc < arc_count && arcs[arc].callee < frame)
			arc++;
		search.first_arcs[frame] = arc;
	}
	for (uint32_t i = 0; i < cost_count; i++)
		search.min_split_ns += MIN_SPLIT_SHARE * costs[i].time_ns;
	for (uint32_t i = 0; rc == 0 && i < cost_count; i++) {
		search.added_share = 0;
		search.total_value = costs[i].time_ns;
		search.total_count = costs[i].samples;
		rc = walk_callers(&search, costs[i].frame, 1, true);
	}
	search.counter = calls_counter;
	/* gprof leaves a function's calls to itself out of its count. */
	for (uint32_t i = 0; rc == 0 && i < arc_count; i++)
		if (arcs[i].caller != arcs[i].callee) {
			search.added_share = 0;
			search.total_value = search.total_count = (double)arcs[i].count;
			search.chain[0] = arcs[i].callee;
			search.depth = 1;
			search.is_in_chain[arcs[i].callee] = true;
			rc = walk_callers(&search, arcs[i].caller, 1, false);
			search.is_in_chain[arcs[i].callee] = false;
		}
	free(search.first_arcs);
	free(search.outer_callers);
	free(search.is_in_chain);
	return rc;
}
