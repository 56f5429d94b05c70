/* call_arcs.h - estimates stacks from a call graph that has only call counts. Like gprof, it assumes that
 * every call of a function costs the same. */
#ifndef ANALYSE_READ_IMPORT_CALL_ARCS_H
#define ANALYSE_READ_IMPORT_CALL_ARCS_H

#include "analyse/read/import/import.h"

/* How often one function called another. Each function is represented by one frame. */
struct call_arc {
	uint32_t caller, callee;
	uint64_t count;
};

/* The time spent in a function's own code. */
struct self_cost {
	uint32_t frame;
	double time_ns, samples;
};

/* Divides each function's time among the stacks that lead to it, in proportion to the call counts, and adds
 * each arc's count under one stack of its caller. Each function's total is kept to the nanosecond. The
 * counters are indexes from import_counter(). `arcs` is sorted in place. Fails if import_node() or
 * import_add() does. */
int call_arcs_add_stacks(struct import *import, struct call_arc *arcs, uint32_t arc_count,
			 const struct self_cost *costs, uint32_t cost_count, uint32_t time_counter,
			 uint32_t calls_counter, struct error *err);

#endif
