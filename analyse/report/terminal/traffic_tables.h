/* traffic_tables.h - the tables that --messages and --files have in common. */
#ifndef ANALYSE_REPORT_TERMINAL_TRAFFIC_TABLES_H
#define ANALYSE_REPORT_TERMINAL_TRAFFIC_TABLES_H

#include "analyse/report/csv.h"
#include "analyse/report/terminal/text_table.h"
#include "analyse/transform/traffic_rows.h"

/* What both reports start from. */
struct traffic_report {
	const struct report *report;
	struct screen screen;
	struct traffic_calls calls;
	struct traffic_row total;
};

/* Adds the cells of a row, after those of its time. */
typedef void traffic_cells_fn(struct text_table *table, const struct traffic_row *row);

/* Writes those cells for --csv. */
typedef void traffic_csv_fn(struct csv *csv, const struct traffic_report *traffic,
			    const struct traffic_row *row);

/* Adds the notes on sizes and paths, calls `write`, and frees what it has made for that. */
int traffic_report_write(const struct report *report, enum traffic time,
			 void (*write)(const struct traffic_report *traffic), FILE *out, struct error *err);

/* Writes the rows for some bits of enum traffic_key: as many as --limit says, or else `usual_rows`. */
void traffic_put_rows(const struct traffic_report *traffic, unsigned keys, uint32_t usual_rows,
		      traffic_cells_fn *add_cells);

/* Writes those rows for --csv. Their time and calls follow the cells of put_cells(). */
void traffic_put_csv(const struct traffic_report *traffic, unsigned keys, traffic_csv_fn *put_cells);

/* Writes the histograms of the mode's counters side by side. `titles` has the title of the counts of each
 * counter that has one. Neighbouring bars are joined if there are more than ten, or than a larger --limit. */
void traffic_put_sizes(const struct traffic_report *traffic, const char *const titles[TRAFFICS]);

#endif
