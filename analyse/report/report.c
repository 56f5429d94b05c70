#include "analyse/report/report.h"

#include <math.h>

const struct format formats[] = {
	{ "--text", "-t", "flat lists and call graph, as igprof prints them (the default)",
	  FORMAT_SHOWS_NOTES, text_write },
	{ "--summary", NULL, "one screen: the run, totals, top functions and hottest path",
	  FORMAT_SHOWS_NOTES | FORMAT_ALL_COUNTERS | FORMAT_ROWS | FORMAT_LIMITED, summary_write },
	{ "--flat", NULL, "own and cumulative cost by function, like pprof's top",
	  FORMAT_SHOWS_NOTES | FORMAT_ROWS | FORMAT_LIMITED, flat_write },
	{ "--list", NULL, "the source of these functions, with each line's cost",
	  FORMAT_SHOWS_NOTES | FORMAT_TAKES_PATTERN | FORMAT_LINES | FORMAT_LIMITED, list_write },
	{ "--graph", NULL, "the call graph; svg and png need Graphviz", FORMAT_TAKES_PICTURE | FORMAT_LIMITED,
	  call_graph_write },
	{ "--flame", NULL, "a flame graph, as SVG for a browser", 0, flame_write },
	{ "--interactive", NULL, "a prompt for these reports",
	  FORMAT_PROMPT | FORMAT_SHOWS_NOTES | FORMAT_ALL_COUNTERS | FORMAT_ROWS | FORMAT_LIMITED, NULL },
	{ "--sqlite", "-s", "SQL that makes a database for ipp-navigator", FORMAT_WHOLE_PROFILE, sql_write },
	{ "--db", NULL, "that database itself", FORMAT_WHOLE_PROFILE | FORMAT_NAMES_OUTPUT, db_write },
	{ "--json", "-js", "the rows and edges of --text, for scripts", 0, json_write },
	{ "--tree", "-T", "the call tree, indented", FORMAT_SHOWS_NOTES, tree_write },
	{ "--top", "-tn", "the N stacks that cost most", FORMAT_SHOWS_NOTES | FORMAT_TAKES_COUNT, top_write },
	{ "--leaks", NULL, "stacks that still held memory at exit", FORMAT_SHOWS_NOTES | FORMAT_LEAKS,
	  leaks_write },
	{ "--imbalance", NULL, "each function's spread over MPI ranks or threads",
	  FORMAT_SHOWS_NOTES | FORMAT_BALANCE | FORMAT_LIMITED, imbalance_write },
	{ "--regions", NULL, "the tree of marked regions, with hits and times",
	  FORMAT_SHOWS_NOTES | FORMAT_ALL_COUNTERS | FORMAT_REGIONS | FORMAT_LIMITED, regions_write },
	{ "--groups", NULL, "time by group of regions, and its spread over ranks",
	  FORMAT_SHOWS_NOTES | FORMAT_ALL_COUNTERS | FORMAT_REGIONS | FORMAT_BALANCE, groups_write },
	{ "--trace", NULL, "the log of ipp --trace, for Perfetto or Vampir", FORMAT_TRACE, NULL },
	{ "--folded", NULL, "one line per stack: outer;inner VALUE", 0, folded_write },
	{ "--pprof", NULL, "profile.proto, with every counter",
	  FORMAT_ALL_COUNTERS | FORMAT_LINES | FORMAT_BINARY, pprof_write },
	{ "--callgrind", NULL, "for KCachegrind and callgrind_annotate", FORMAT_LINES, callgrind_write },
	{ "--merge", NULL, "one dump of all inputs, which needs no binaries",
	  FORMAT_WHOLE_PROFILE | FORMAT_NO_VIEW, merged_write },
	{ 0 },
};

const struct format *format_named(const char *name)
{
	for (const struct format *format = formats; format->name; format++)
		if (!string_compare(name, format->name) || !string_compare(name, format->alias))
			return format;
	return NULL;
}

double report_tick_period(const struct counter *counter)
{
	return counter->unit == UNIT_NANOSECONDS || counter->unit == UNIT_NANOJOULES
		       ? (double)counter->period / 1e9
		       : 0;
}

struct number_text report_tick_text(const struct counter *counter)
{
	double period = report_tick_period(counter);

	return text_number(period, period > 0 && counter->period % 1000 ? 9 : 6, 0, NULL);
}

struct number_text report_value(const struct report *report, int64_t value)
{
	double period = report_tick_period(&report->view->counter);

	/* igprof keeps its period in a float, which decides how 0.115 s is rounded. */
	if (report->options->igprof)
		period = (float)period;
	return period > 0 ? text_number(round((double)value * period * 100) / 100.0L, 2, '\'', NULL)
			  : text_thousands(value * report->view->counter.period);
}

const char *report_unit(const struct counter *counter)
{
	static const char *const words[] = { [UNIT_COUNT] = "",
					     [UNIT_BYTES] = " bytes",
					     [UNIT_NANOSECONDS] = " seconds",
					     [UNIT_NANOJOULES] = " joules" };

	return string_starts(counter->name, "FD_") ? " descriptors" : words[counter->unit];
}

bool report_notes(const struct report *report, FILE *out)
{
	uint32_t count = report->options->igprof ? 0 : report->notes->sentences.count;

	for (uint32_t i = 0; i < count; i++) {
		fputs("Note: ", out);
		text_put(report->notes->sentences.items[i], out);
		fputc('\n', out);
	}
	return count > 0;
}
