/* flat.h - the tables of --flat; --summary shows one too. */
#ifndef ANALYSE_REPORT_TERMINAL_FLAT_H
#define ANALYSE_REPORT_TERMINAL_FLAT_H

#include "analyse/report/terminal/screen.h"

/* Writes the table with at most `limit` rows, 0 being no limit, and says what that leaves out. */
int flat_put_table(const struct report *report, const struct graph *graph, int64_t limit,
		   const struct screen *screen, struct error *err);

/* Writes --flat for some of the ranks whose trees were summed, from their flat profiles. */
int rank_list_write(const struct report *report, struct output *out, struct error *err);

#endif
