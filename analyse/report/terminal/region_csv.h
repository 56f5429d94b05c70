/* region_csv.h - the rows of --regions and --groups under --csv. */
#ifndef ANALYSE_REPORT_TERMINAL_REGION_CSV_H
#define ANALYSE_REPORT_TERMINAL_REGION_CSV_H

#include "analyse/report/csv.h"
#include "lib/common/region_table.h"

/* Adds columns at the end of each row. The name is the row's, interned; for the header it is "". */
struct region_columns {
	void (*put)(struct csv *csv, const char *name, void *context);
	void *context;
};

struct region_csv {
	struct csv csv;
	const struct report *report;
	const struct region_table *table;  /* of the new run */
	const struct region_columns *more; /* or NULL */
	uint32_t rows;
	ARRAY(uint32_t) ids; /* by depth, of the last row there */
};

/* Writes the header. */
struct region_csv region_csv_start(const struct report *report, const struct region_table *table,
				   const struct region_columns *more, FILE *out);

/* A tree's rows must come in pre-order. A side that lacks the row is all zeroes. */
void region_csv_put(struct region_csv *writer, const struct region_row sides[SIDES]);

void region_csv_free(struct region_csv *writer);

#endif
