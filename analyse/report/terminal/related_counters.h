/* related_counters.h - the columns of --flat that come from other counters: counts of calls, and ratios such
 * as instructions per cycle. With a baseline there are none. */
#ifndef ANALYSE_REPORT_TERMINAL_RELATED_COUNTERS_H
#define ANALYSE_REPORT_TERMINAL_RELATED_COUNTERS_H

#include "analyse/model/graph.h"
#include "analyse/model/ratios.h"
#include "analyse/report/report.h"

/* As in gprof, a function's calls to itself are kept apart. */
struct call_count {
	int64_t calls, recursive;
	bool lacks_cost; /* the counted name is in no stack, so its cost may be under another name */
};

/* The arrays are by function, and NULL for what was not recorded. */
struct related_counters {
	struct call_count *calls;
	bool has_recursion;
	bool calls_are_withheld; /* some were counted, but a filter would make them wrong */
	struct number_text *ratios[RATIO_COUNT];
};

/* Ratios are of each function's own events or, if `cumulative`, include those of its callees.
 * Call related_counters_free() even after a failure. */
int related_counters_find(struct related_counters *related, const struct report *report,
			  const struct graph *graph, bool cumulative, struct error *err);
void related_counters_free(struct related_counters *related);

#endif
