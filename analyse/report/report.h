/* report.h - what a report is given to write, and how it shows values and notes as igprof does.
 * style.h has the shorter spellings of the other reports. driver/format.h says how to add a report. */
#ifndef ANALYSE_REPORT_REPORT_H
#define ANALYSE_REPORT_REPORT_H

#include "analyse/base/output.h"
#include "analyse/base/text.h"
#include "analyse/model/notes.h"
#include "analyse/model/view.h"
#include "analyse/transform/leaks.h"
#include "analyse/transform/view_spec.h"

enum sort_key { SORT_DEFAULT, SORT_SELF, SORT_TOTAL, SORT_HITS };

/* A percentage that an option may give. */
struct threshold {
	bool is_set;
	double percent;
};

struct report_options {
	const char *argument;    /* of the format's own option, such as the pattern of --list */
	int64_t count;           /* that argument where it is a number, as with --top */
	bool igprof;             /* write nothing that igprof would not write */
	bool calls, paths, libs; /* extra columns */
	bool is_relative;        /* percentages are of the baseline */
	bool no_filter;          /* keep allocators' frames, and count the runtimes' own blocks as leaks */
	bool full_names;
	bool csv; /* write one table with csv.h and nothing else; all rows, unless there is a limit */
	enum sort_key sort;
	struct threshold min_share; /* of the regions to show */
	const char *inputs;         /* as words for a shell, for a command that the report advises */
	const char *root;           /* the region to start from */
	int64_t limit;              /* of rows or boxes; 0 for the format's default */
	struct suppressions suppressions;
};

struct report {
	const struct profile *profile; /* after the filters */
	const struct view *view;       /* NULL for a format with VIEW_NONE */
	struct notes *notes; /* a report may add those that depend on its rows, before it writes them */
	const struct report_options *options;
	const struct view_spec *spec; /* of the view; a changed copy gives a second view */
};

/* These return the seconds, or joules, per tick. That is 0 for a counter that is shown in whole numbers. */
double report_tick_period(const struct counter *counter);
struct number_text report_tick_text(const struct counter *counter);

/* report_value() spells a value of the view in full, as in 1'234'567 or 1.25. report_unit() returns what
 * follows it: a space and a word, or "" for a plain count. */
struct number_text report_value(const struct report *report, int64_t value);
const char *report_unit(const struct counter *counter);

/* How many rows a table has at most: as --limit says, or else all under --csv and `usual` on a screen. */
static inline int64_t report_limit(const struct report *report, int64_t usual)
{
	return report->options->limit ?: report->options->csv ? INT64_MAX : usual;
}

/* How many of the notes go into the report: all, or none under --igprof and --csv. */
uint32_t report_note_count(const struct report *report);

/* Writes a "Note:" line for each of those. If it wrote any, it then writes `after`. */
void report_notes(const struct report *report, const char *after, FILE *out);

/* Writes a sentence on a line of its own or, under --csv, adds it to the notes. */
void report_remark(const struct report *report, FILE *out, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
