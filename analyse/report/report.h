/* report.h - the formats. Each only reads its report and writes to an open output, which its caller commits.
 */
#ifndef ANALYSE_REPORT_REPORT_H
#define ANALYSE_REPORT_REPORT_H

#include "analyse/base/output.h"
#include "analyse/base/text.h"
#include "analyse/model/notes.h"
#include "analyse/model/view.h"
#include "analyse/transform/leaks.h"

struct report_options {
	bool igprof;             /* nothing that igprof would not write */
	bool calls, paths, libs; /* extra columns */
	bool is_relative;        /* percentages are of the baseline */
	bool no_filter;          /* the runtimes' own blocks are leaks too */
	int64_t top;
	struct suppressions suppressions;
};

struct report {
	const struct profile *profile;
	const struct view *view; /* NULL for a format with FORMAT_NO_VIEW */
	const struct notes *notes;
	const struct report_options *options;
};

enum format_trait {
	FORMAT_WHOLE_PROFILE = 1, /* needs every counter, the labels and the lines */
	FORMAT_NO_VIEW = 2,
	FORMAT_SHOWS_NOTES = 4,   /* to a person who reads it, unless options->igprof is set */
	FORMAT_LEAKS = 8,         /* is about what was held at the end, by line */
	FORMAT_NAMES_OUTPUT = 16, /* its argument is the output */
	FORMAT_TAKES_COUNT = 32,  /* its argument is options->top */
};

struct format {
	const char *name, *alias, *help; /* as options; a name of NULL ends the table */
	unsigned traits;
	int (*write)(const struct report *report, struct output *out, struct error *err);
};

/* The first is the default. */
extern const struct format formats[];

/* Returns the format with this name or alias, or NULL. */
const struct format *format_named(const char *name);

int text_write(const struct report *report, struct output *out, struct error *err);
int sql_write(const struct report *report, struct output *out, struct error *err);
int db_write(const struct report *report, struct output *out, struct error *err);
int json_write(const struct report *report, struct output *out, struct error *err);
int tree_write(const struct report *report, struct output *out, struct error *err);
int top_write(const struct report *report, struct output *out, struct error *err);
int leaks_write(const struct report *report, struct output *out, struct error *err);
int folded_write(const struct report *report, struct output *out, struct error *err);
int merged_write(const struct report *report, struct output *out, struct error *err);

/* Seconds, or joules, per tick; 0 for a counter that people read as whole numbers. */
double report_tick_period(const struct counter *counter);
struct number_text report_tick_text(const struct counter *counter);

/* A view's value as people read it, and its unit: a space and a word, or nothing for plain counts. */
struct number_text report_value(const struct report *report, int64_t value);
const char *report_unit(const struct counter *counter);

/* For FORMAT_SHOWS_NOTES: writes a "Note:" line each, and returns whether it wrote any. */
bool report_notes(const struct report *report, FILE *out);

#endif
