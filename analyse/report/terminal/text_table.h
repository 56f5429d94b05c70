/* text_table.h - a table for the terminal, whose columns are as wide as their cells. */
#ifndef ANALYSE_REPORT_TERMINAL_TEXT_TABLE_H
#define ANALYSE_REPORT_TERMINAL_TEXT_TABLE_H

#include "analyse/report/terminal/screen.h"

struct text_cell {
	const char *title, *text;
	bool is_name; /* it stands on the left of its column */
};

/* As with csv.h, each cell is given with its column's title, and all rows have the same cells. The caller
 * counts the rows. A table starts as all zeroes but for the report. */
struct text_table {
	const struct report *report;
	ARRAY(struct text_cell) cells;
	uint32_t rows;
};

/* A count of 0, and an amount of no events, are a dash. */
void text_table_count(struct text_table *table, const char *title, int64_t count);
void text_table_amount(struct text_table *table, const char *title, enum unit unit, struct cost cost);
void text_table_mean(struct text_table *table, struct cost bytes);
void text_table_percent(struct text_table *table, const char *title, double part, double whole);
void text_table_name(struct text_table *table, const char *title, const char *name);

/* Writes an empty line and the table, unless that has no rows, and frees it. The last column is shortened to
 * fit, and a further line says if there are more rows, `all_rows`, than the table has. */
void text_table_put(struct text_table *table, uint32_t all_rows, const struct screen *screen);

#endif
