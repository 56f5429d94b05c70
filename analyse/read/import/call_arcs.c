#include "analyse/read/import/call_arcs.h"

#include <math.h>

/* The chains of callers can be countless. A share below this part of the total follows only the main caller,
 * and no chain grows beyond this depth. */
#define LEAST_SHARE 1e-5
enum { MAX_DEPTH = 512 };

struct climb {
	struct import *import;
	struct error *err;
	const struct arc *arcs; /* by callee, the largest count first */
	uint32_t *first_arcs;   /* by frame, with one more for the end */
	uint32_t *ways_out;     /* by frame: a caller that is nearer to an outermost function, or 0 */
	bool *is_open;          /* by frame: it is in the chain */
	uint32_t chain[MAX_DEPTH], depth;
	double least_ns;

	uint32_t counter;
	double done, whole_value, whole_count; /* `done` is the part of both that has been added */
};

static int compare_arcs(const void *left, const void *right, void *unused)
{
	const struct arc *a = left, *b = right;

	(void)unused;
	return COMPARE(a->callee, b->callee) ?: COMPARE(b->count, a->count) ?: COMPARE(a->caller, b->caller);
}

/* Rounding the running sum, and not each part, keeps the total. */
static uint64_t portion(double whole, double from, double to)
{
	return (uint64_t)fmin(round(whole * to) - round(whole * from), 0x1p63);
}

static int add_chain(struct climb *c, double part)
{
	double from = c->done, to = c->done = fmin(1, c->done + part);
	uint32_t node;

	for (uint32_t i = 0; i < c->depth; i++)
		*array_push(&c->import->stack) = c->chain[i];
	/* A chain that ends inside a cycle must still reach the functions above that. */
	for (uint32_t frame = c->ways_out[c->chain[c->depth - 1]]; frame; frame = c->ways_out[frame])
		*array_push(&c->import->stack) = frame;
	return import_node(c->import, &node, c->err)
		       ?: import_add(c->import, c->counter, node, portion(c->whole_count, from, to),
				     portion(c->whole_value, from, to), c->err);
}

/* Puts the frame above the chain, and shares the part among its callers that are not in the chain already. */
static int climb(struct climb *c, uint32_t frame, double part, bool may_split)
{
	const struct arc *arcs = c->arcs;
	uint32_t first = c->first_arcs[frame], end = c->first_arcs[frame + 1];
	double calls = 0;
	int rc = 0;

	c->chain[c->depth++] = frame;
	c->is_open[frame] = true;
	may_split = may_split && part * c->whole_value >= c->least_ns;
	for (uint32_t i = first; c->depth < MAX_DEPTH && i < end && (may_split || calls == 0); i++)
		calls += c->is_open[arcs[i].caller] ? 0 : (double)arcs[i].count;
	if (calls == 0)
		rc = add_chain(c, part);
	for (uint32_t i = first; rc == 0 && calls > 0 && i < end; i++)
		if (!c->is_open[arcs[i].caller] && arcs[i].count) {
			rc = climb(c, arcs[i].caller, part * (double)arcs[i].count / calls, may_split);
			if (!may_split)
				break;
		}
	c->is_open[frame] = false;
	c->depth--;
	return rc;
}

static uint32_t *find_ways_out(const struct arc *arcs, uint32_t count, uint32_t frames)
{
	uint32_t *ways = allocate(frames, sizeof(*ways));
	bool *is_cut_off = allocate(frames, sizeof(*is_cut_off)), has_grown = true;

	for (uint32_t i = 0; i < count; i++)
		is_cut_off[arcs[i].callee] |= arcs[i].count && arcs[i].caller != arcs[i].callee;
	for (unsigned pass = 0; has_grown && pass < MAX_DEPTH; pass++) {
		has_grown = false;
		for (uint32_t i = 0; i < count; i++)
			if (arcs[i].count && is_cut_off[arcs[i].callee] && !is_cut_off[arcs[i].caller]) {
				ways[arcs[i].callee] = arcs[i].caller;
				is_cut_off[arcs[i].callee] = false;
				has_grown = true;
			}
	}
	free(is_cut_off);
	return ways;
}

int arcs_add(struct import *import, struct arc *arcs, uint32_t arc_count, const struct spending *spendings,
	     uint32_t spending_count, uint32_t time_counter, uint32_t calls_counter, struct error *err)
{
	/* import_node() adds no frame here, since no stack is empty. */
	uint32_t frames = import->profile->frames.count;
	struct climb c = { import,
			   err,
			   arcs,
			   allocate((size_t)frames + 1, sizeof(uint32_t)),
			   .is_open = allocate(frames, sizeof(bool)),
			   .counter = time_counter };
	int rc = 0;

	sort(arcs, arc_count, sizeof(*arcs), compare_arcs, NULL);
	c.ways_out = find_ways_out(arcs, arc_count, frames);
	for (uint32_t frame = 0, arc = 0; frame <= frames; frame++) {
		while (arc < arc_count && arcs[arc].callee < frame)
			arc++;
		c.first_arcs[frame] = arc;
	}
	for (uint32_t i = 0; i < spending_count; i++)
		c.least_ns += LEAST_SHARE * spendings[i].time_ns;
	for (uint32_t i = 0; rc == 0 && i < spending_count; i++) {
		c.done = 0;
		c.whole_value = spendings[i].time_ns;
		c.whole_count = spendings[i].samples;
		rc = climb(&c, spendings[i].frame, 1, true);
	}
	c.counter = calls_counter;
	/* gprof leaves a function's calls to itself out of its count. */
	for (uint32_t i = 0; rc == 0 && i < arc_count; i++)
		if (arcs[i].caller != arcs[i].callee) {
			c.done = 0;
			c.whole_value = c.whole_count = (double)arcs[i].count;
			c.chain[0] = arcs[i].callee;
			c.depth = 1;
			c.is_open[arcs[i].callee] = true;
			rc = climb(&c, arcs[i].caller, 1, false);
			c.is_open[arcs[i].callee] = false;
		}
	free(c.first_arcs);
	free(c.ways_out);
	free(c.is_open);
	return rc;
}
