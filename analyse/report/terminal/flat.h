/* flat.h - the tables of --flat; --summary shows one too. */
#ifndef ANALYSE_REPORT_TERMINAL_FLAT_H
#define ANALYSE_REPORT_TERMINAL_FLAT_H

#include "analyse/model/graph.h"
#include "analyse/model/ratios.h"
#include "analyse/model/traffic.h"
#include "analyse/report/call_counts.h"
#include "analyse/report/report.h"
#include "analyse/report/terminal/screen.h"

/* Writes the notes, the heading and the table. That has at most `limit` rows, 0 being no limit, and says what
 * that leaves out. */
int flat_put_table(const struct report *report, const struct graph *graph, int64_t limit, const char *heading,
		   const struct screen *screen, struct error *err);

/* Writes --flat for some of the ranks whose trees were summed, from their flat profiles. */
int rank_list_write(const struct report *report, struct output *out, struct error *err);

/* The columns that come from other counters than the report's. The arrays are by function, and NULL for what
 * was not recorded, or if there is a baseline. */
struct related_counters {
	struct call_counts calls;
	struct number_text *ratios[RATIO_COUNT];
	/* In a report on MPI or on files: the cumulative time and bytes of that mode, in their units. */
	struct cost *traffic[TRAFFICS];
};

/* Ratios are of each function's own events or, if `cumulative`, include those of its callees.
 * Call related_counters_free() even after a failure. */
int related_counters_find(struct related_counters *related, const struct report *report,
			  const struct graph *graph, bool cumulative, struct error *err);
void related_counters_free(struct related_counters *related);

#endif
