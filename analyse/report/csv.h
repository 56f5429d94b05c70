/* csv.h - writes a report as one table in the form of RFC 4180, for --csv.
 *
 * Each call writes one cell, and is given both the column's name and the value. In the first row only the
 * names are written, and in the others only the values. So a report has one function for a row, and calls it
 * first with any row at all, such as one of zeroes:
 *
 *	struct csv csv = { .out = out->stream };
 *
 *	put_row(&csv, &(struct row){ 0 });
 *	for (uint32_t i = 0; i < count; i++)
 *		put_row(&csv, &rows[i]);
 *
 * Every row must have the same cells. A text of NULL or a number that is NAN gives an empty cell.
 * The names of columns are a released interface, which ipp-analyse(1) lists. They are lower-case words with
 * underscores, and none is a keyword of SQLite. */
#ifndef ANALYSE_REPORT_CSV_H
#define ANALYSE_REPORT_CSV_H

#include <math.h>

#include "analyse/report/report.h"

struct csv {
	FILE *out;
	bool has_header, is_in_row;
};

/* Writes valid UTF-8, in which stray bytes and control characters other than tab, CR and LF are spelled \xNN.
 * An apostrophe is put before a text that a spreadsheet would take for a formula. A text that starts with an
 * apostrophe gets one too, so that a script can always remove the first. */
void csv_text(struct csv *csv, const char *column, const char *text);

/* Rounds to at most so many decimals. */
void csv_number(struct csv *csv, const char *column, long double number, unsigned decimals);

/* Writes 1 or 0. */
void csv_flag(struct csv *csv, const char *column, bool is_set);

/* Takes an amount in the counter's own unit, such as nanoseconds. The column is the stem followed by
 * _seconds, _bytes, _joules or _count. */
void csv_amount(struct csv *csv, const char *stem, enum unit unit, long double amount);

/* The column is the stem followed by _percent. The cell is empty if only the whole is 0. */
void csv_percent(struct csv *csv, const char *stem, double part, double whole);

/* Writes the columns STEM_baseline_UNIT and STEM_change_UNIT, which follow that of the new run's amount. */
void csv_change(struct csv *csv, const char *stem, enum unit unit, long double now, long double before);

/* Writes a cost of the report's view: STEM_UNIT and STEM_percent, which is of `total`. With a baseline, the
 * second gives way to those of csv_change(), STEM_change_percent and STEM_is_noise. */
void csv_cost(struct csv *csv, const char *stem, const struct report *report, const struct cost sides[SIDES],
	      int64_t total);

/* Writes the column object_path, which tells functions of one name apart. The function may be NULL. */
void csv_object(struct csv *csv, const struct view *view, const struct function *function);

/* Writes the columns source_path and line_number, for a function of a view by line. */
void csv_source_line(struct csv *csv, const struct function *function);

void csv_end_row(struct csv *csv);

#endif
