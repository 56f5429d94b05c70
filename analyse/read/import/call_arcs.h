/* arcs.h - estimates stacks from call counts, on gprof's assumption that every call of a function costs the
 * same. */
#ifndef ANALYSE_READ_IMPORT_CALL_ARCS_H
#define ANALYSE_READ_IMPORT_CALL_ARCS_H

#include "analyse/read/import/import.h"

/* Both ends are frames, one per function. */
struct arc {
	uint32_t caller, callee;
	uint64_t count;
};

/* What a function spent itself. */
struct spending {
	uint32_t frame;
	double time_ns, samples;
};

/* Adds each function's time, shared out among the chains of its callers, and each arc's count under its
 * caller. Sums per function are exact to a nanosecond. The arcs are put in another order. */
int arcs_add(struct import *import, struct arc *arcs, uint32_t arc_count, const struct spending *spendings,
	     uint32_t spending_count, uint32_t time_counter, uint32_t calls_counter, struct error *err);

#endif
