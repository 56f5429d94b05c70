/* region_changes.h - the table of --regions or --groups when there is a baseline. */
#ifndef ANALYSE_REPORT_TERMINAL_REGION_CHANGES_H
#define ANALYSE_REPORT_TERMINAL_REGION_CHANGES_H

#include "analyse/report/terminal/region_csv.h"

/* Writes the new run's figures, each with its change. The two tables must have left out no row; the report's
 * --limit and --min-percent are applied here. */
void region_changes_print(const struct region_table tables[SIDES], const struct report *report,
			  const struct region_columns *more, FILE *out);

#endif
