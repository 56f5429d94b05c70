/* analysis.h - the whole way from inputs to a report. This is the library's entry point:
 *
 *	struct request request = { .format = format_named("--db"), .output = path };
 *	*array_push(&request.inputs) = dump;
 *	rc = analysis_run(&request, &notes, &err);
 *
 * It writes only the output, and progress if that is enabled. Only one thread may run it at a time. */
#ifndef ANALYSE_ANALYSIS_H
#define ANALYSE_ANALYSIS_H

#include "analyse/read/dump.h"
#include "analyse/report/report.h"
#include "analyse/transform/merge.h"

struct words {
	const char **items;
	uint32_t count, capacity;
};

/* All zeroes are the defaults. The strings are the caller's; ipp-analyse(1) says what each option does. */
struct request {
	const struct format *format;
	const char *output, *counter, *baseline;
	struct words inputs, symbol_folders, suppression_files;
	bool igprof, demangle, trust_files, no_filter, use_peak, inlines, split_recursion, salvage;
	bool calls, paths, libs, is_relative;
	int64_t top;
	struct line_filter filter;
	struct merge_rules merge;
};

void request_free(struct request *request);

/* Adds the report's notes to `notes`, whose pool it uses for all strings. A failure leaves the output as it
 * was. */
int analysis_run(const struct request *request, struct notes *notes, struct error *err);

#endif
