/* report.h - the formats. Each only reads its report and writes to an open output, which its caller commits.
 */
#ifndef ANALYSE_REPORT_REPORT_H
#define ANALYSE_REPORT_REPORT_H

#include "analyse/base/output.h"
#include "analyse/base/text.h"
#include "analyse/model/notes.h"
#include "analyse/model/view.h"
#include "analyse/transform/leaks.h"
#include "analyse/transform/view_spec.h"

enum sort_key { SORT_DEFAULT, SORT_SELF, SORT_TOTAL, SORT_HITS };

struct report_options {
	bool igprof;             /* nothing that igprof would not write */
	bool calls, paths, libs; /* extra columns */
	bool is_relative;        /* percentages are of the baseline */
	bool no_filter;          /* the runtimes' own blocks are leaks too */
	bool full_names;
	bool source; /* a database gets the source text */
	enum sort_key sort;
	double min_percent;
	const char *root; /* the region to start from */
	int64_t top;
	int64_t limit;       /* of rows or boxes; 0 for the format's own */
	const char *pattern; /* of the functions to list */
	const char *picture; /* one of picture_types */
	struct suppressions suppressions;
};

struct report {
	const struct profile *profile;
	const struct view *view; /* NULL for a format with FORMAT_NO_VIEW */
	const struct notes *notes;
	const struct report_options *options;
	const struct view_spec *spec; /* of the view */
};

enum format_trait {
	FORMAT_WHOLE_PROFILE = 1, /* needs every counter, the labels and the lines */
	FORMAT_NO_VIEW = 2,
	FORMAT_SHOWS_NOTES = 4,     /* to a person who reads it, unless options->igprof is set */
	FORMAT_LEAKS = 8,           /* is about what was held at the end, by line */
	FORMAT_NAMES_OUTPUT = 16,   /* its argument is the output */
	FORMAT_TAKES_COUNT = 32,    /* its argument is options->top */
	FORMAT_TAKES_PATTERN = 64,  /* options->pattern */
	FORMAT_TAKES_PICTURE = 128, /* options->picture */
	FORMAT_ALL_COUNTERS = 256,  /* of the baseline too, with the labels */
	FORMAT_LINES = 512,         /* tells source lines apart by itself */
	FORMAT_ROWS = 1024,         /* has a column for each key */
	FORMAT_LIMITED = 2048,      /* heeds options->limit */
	FORMAT_BINARY = 4096,       /* is not for a terminal */
	FORMAT_PROMPT = 8192,       /* has no write(); it asks which reports to make */
	FORMAT_REGIONS = 16384,     /* is about marked regions; heeds options->root, sort and min_percent */
	FORMAT_BALANCE = 32768,     /* compares ranks or threads */
	FORMAT_TRACE =
		65536, /* has no write(); it reads traces and not dumps, and its argument is their form */
};

struct format {
	const char *name, *alias, *help; /* as options; a name of NULL ends the table */
	unsigned traits;
	int (*write)(const struct report *report, struct output *out, struct error *err);
};

/* The first is the default. */
extern const struct format formats[];

/* What call_graph_write() can make, up to a NULL. */
extern const char *const picture_types[];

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
int summary_write(const struct report *report, struct output *out, struct error *err);
int flat_write(const struct report *report, struct output *out, struct error *err);
int list_write(const struct report *report, struct output *out, struct error *err);
int peek_write(const struct report *report, struct output *out, struct error *err);
int call_graph_write(const struct report *report, struct output *out, struct error *err);
int flame_write(const struct report *report, struct output *out, struct error *err);
int pprof_write(const struct report *report, struct output *out, struct error *err);
int callgrind_write(const struct report *report, struct output *out, struct error *err);
int imbalance_write(const struct report *report, struct output *out, struct error *err);
int rank_list_write(const struct report *report, struct output *out, struct error *err);
int regions_write(const struct report *report, struct output *out, struct error *err);
int groups_write(const struct report *report, struct output *out, struct error *err);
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
