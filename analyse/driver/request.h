/* request.h - what is asked of an analysis, and what follows from that for both loading and reporting. */
#ifndef ANALYSE_DRIVER_REQUEST_H
#define ANALYSE_DRIVER_REQUEST_H

#include "analyse/base/option_parser.h"
#include "analyse/read/input.h"
#include "analyse/report/report.h"
#include "analyse/transform/select.h"

struct threshold {
	bool is_set;
	double percent;
};

/* All zeroes are the defaults. The strings are the caller's; ipp-analyse(1) says what each option does. */
struct request {
	const struct format *format;
	const char *output, *counter, *baseline, *binary, *pattern, *picture, *trace_type, *root;
	struct words inputs, symbol_folders, suppression_files;
	bool igprof, demangle, trust_files, no_filter, use_peak, inlines, split_recursion, salvage;
	bool calls, paths, libs, is_relative, full_names, source;
	enum sort_key sort;
	int64_t top, limit, jobs;
	struct line_filter filter;
	struct merge_rules merge;
	struct selection selection;
	struct rank_set ranks; /* none stands for all */
	struct keys keys;
	struct threshold fail_above, min_share;
};

void request_free(struct request *request);

/* The name of the counter to report on; NULL stands for the default. */
const char *request_counter(const struct request *request, const struct profile *run);

/* Whether its output holds every counter, the labels and the lines. */
bool request_is_whole(const struct request *request);

bool request_tells_processes_apart(const struct request *request);

/* The view spec of its view, still without profiles and counter. */
struct view_spec request_view_spec(const struct request *request);

#endif
