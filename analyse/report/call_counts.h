/* call_counts.h - how often each function was called, and by whom, for a report on another counter. The
 * counts come from CALLS, CALL_COUNT or LIB_CALLS. Each way of counting misses some calls and invents none,
 * so where several were used, a function has those of the one that counted most. */
#ifndef ANALYSE_REPORT_CALL_COUNTS_H
#define ANALYSE_REPORT_CALL_COUNTS_H

#include "analyse/model/graph.h"
#include "analyse/report/report.h"

/* As in gprof, a function's calls to itself are kept apart. */
struct call_count {
	int64_t calls, recursive; /* in the run, without the baseline */
	bool lacks_cost;          /* the counted name is in no stack, so its cost may be under another name */
};

struct counted_call {
	uint32_t caller, callee; /* functions, which may be the same */
	int64_t counts[SIDES];
};

struct call_counts {
	struct call_count *functions;     /* by function; NULL if no calls were counted */
	ARRAY(struct counted_call) calls; /* a pair of functions may occur more than once */
	bool has_recursion;
	bool are_withheld; /* some were counted, but a filter would make them wrong */
};

bool call_counts_are_in(const struct counter *counter);

/* Whether counted calls should take the place of this counter's events. They do for samples, but not for
 * allocations and the like, whose number means something. */
bool call_counts_replace_events(const struct report *report);

/* The view is the spec's, and the graph needs only its rows. Call call_counts_free() even after a failure. */
int call_counts_find(struct call_counts *counts, const struct view_spec *spec, const struct view *view,
		     const struct graph *graph, struct error *err);
void call_counts_free(struct call_counts *counts);

/* Like graph_build() for the report's view, but with counted calls where they replace its events. It may add
 * a note. Call graph_free() even after a failure. */
int call_counts_build_graph(struct graph *graph, const struct report *report, struct error *err);

#endif
