/* format.h - how a report describes itself to the driver and to the command line.
 * To add a report, define a `struct format` in a new file and add its name to FORMATS in analyse/formats.h.
 * Only `option` and `write` are needed; report/export/folded.c is a short example:
 *
 *	const struct format total_format = {
 *		.option = { "--total", .help = "the counter's total" },
 *		.write = total_write,
 *	};
 *
 * Such a report gets a view of one counter by function. Filters, --by and --baseline work with it, and its
 * notes go to standard error. Each further member changes one of those defaults, and 0 leaves it. From those
 * members, cli/option_conflicts.c works out which options the report would ignore, and refuses them. */
#ifndef ANALYSE_DRIVER_FORMAT_H
#define ANALYSE_DRIVER_FORMAT_H

#include "analyse/driver/request.h"
#include "analyse/transform/place_times.h"

/* Which counters are loaded, and which of them the report is about. */
enum format_data {
	DATA_ONE_COUNTER,   /* the one that --report names, or the first */
	DATA_LIVE_COUNTER,  /* one of what was still held at the end, such as MEM_LIVE */
	DATA_ALL_COUNTERS,  /* every counter with its labels, of the baseline too */
	DATA_REGIONS,       /* as DATA_ALL_COUNTERS, and the report is about REGION_TIME */
	DATA_TIMED_COUNTER, /* as DATA_ALL_COUNTERS, and the inputs need a time axis; there is no baseline */
	DATA_JOB, /* those of overview/job.h, among which the report chooses; there is no baseline */
	DATA_THREAD_STACKS, /* that counter with its labels and source lines; there is no baseline */
	DATA_MESSAGES,      /* the counters of ipp --mpi with their labels and sizes; there is no baseline */
	DATA_FILES,         /* likewise, those of ipp --io */
	DATA_WHOLE_PROFILE, /* every counter, label and source line; under --igprof only with VIEW_NONE */
};

/* What report->view holds. */
enum format_view {
	VIEW_FUNCTIONS,
	VIEW_ROWS,       /* for a sorted table with columns for --by and for related counters */
	VIEW_LINES,      /* each source line of a function counts as a function */
	VIEW_WITH_LINES, /* functions; source lines are loaded, so that the report can make a view of them */
	VIEW_NONE,       /* report->view is NULL, and the report reads report->profile */
};

/* What the report needs of a job that has more than RANKS_WITH_TREES ranks. */
enum format_ranks {
	RANKS_SUMMED,         /* the sum of their trees */
	RANKS_SUMMED_OR_FLAT, /* likewise; where --ranks picks a part of a sum, flat profiles will do */
	RANKS_COMPARED,       /* each rank's flat profile, through member_costs_open() */
	RANKS_SEPARATE,       /* each rank's own tree, as far as the inputs have it */
};

enum format_output {
	OUTPUT_TEXT,
	OUTPUT_TEXT_WITH_NOTES, /* write() calls report_notes(), so a reader need not be shown them twice */
	OUTPUT_DATA_WITH_NOTES, /* text for another program, which has a place for the notes too */
	OUTPUT_PICTURE,         /* likewise, but binary if the option's argument is "png" */
	OUTPUT_BINARY,          /* never goes to a terminal */
	OUTPUT_DUMP,            /* keeps every frame and value, and may replace a merged dump or an input */
};

struct format {
	/* The option that chooses the format. If it has an argument, the offset is one in struct request,
	 * usually that of options.argument or options.count. */
	struct option_spec option;

	/* Writes the report to out->stream, and returns 0 or -1. The driver checks for failed writes, and
	 * commits or abandons the output. */
	int (*write)(const struct report *report, struct output *out, struct error *err);

	enum format_data data;
	enum format_view view;
	enum format_ranks ranks;
	enum format_output output;
	enum times_use times;  /* how it needs the times of the amounts, if at all */
	bool knows_constructs; /* it gets OPENMP_ENTRIES and the source lines of OpenMP's constructs */
	bool keeps_threads;    /* THREAD_STACKS is loaded even if --report does not name it */
	bool takes_limit;      /* it heeds options->limit; otherwise --limit is wrong usage */
	bool takes_csv;        /* it heeds options->csv, and its notes then go to standard error */
	bool shows_source;    /* it gets the notes on source lines, and prefers a script's counter of lines */
	bool names_functions; /* its argument is a pattern for the functions to show */
	bool picks_rows;      /* it shows only some functions, and adds their notes itself; see same_code.h */
	bool tells_endings;   /* it says how each process ended, so no note has to */
	bool keeps_overhead;  /* it ranks no costs, so [ipp overhead] stays a frame */
	bool is_interactive;  /* it uses standard input and output itself, and may ask for any report */

	/* If set, fails on wrong usage that is peculiar to this format. */
	int (*check_options)(const struct request *request, struct error *err);

	/* If set, does the whole work of analysis_run(), and `write` is NULL. */
	int (*run)(const struct request *request, struct notes *notes, struct error *err);
};

static inline bool format_needs_lines(const struct format *format)
{
	return format->view == VIEW_LINES || format->view == VIEW_WITH_LINES;
}

/* Returns the counter that the report is about whatever the inputs have, or NULL. */
static inline const char *format_counter(const struct format *format)
{
	switch (format->data) {
	case DATA_REGIONS:
		return COUNTER_REGION_TIME;
	case DATA_THREAD_STACKS:
		return COUNTER_THREAD_STACKS;
	case DATA_MESSAGES:
		return COUNTER_MPI_TIME;
	case DATA_FILES:
		return COUNTER_IO_TIME;
	default:
		return NULL;
	}
}

static inline bool format_shows_traffic(const struct format *format)
{
	return format->data == DATA_MESSAGES || format->data == DATA_FILES;
}

/* Whether the report is of one run's times, threads or traffic, and so takes no baseline and no peaks. */
static inline bool format_shows_one_run(const struct format *format)
{
	return format->data == DATA_TIMED_COUNTER || format->data == DATA_THREAD_STACKS ||
	       format_shows_traffic(format);
}

/* Whether --by applies. The other formats decide for themselves what to tell apart. */
static inline bool format_takes_keys(const struct format *format)
{
	return format->data != DATA_WHOLE_PROFILE && format->data != DATA_REGIONS &&
	       format->view != VIEW_WITH_LINES && !format_shows_one_run(format);
}

#endif
