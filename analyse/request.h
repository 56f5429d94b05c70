/* request.h - what is asked of an analysis. */
#ifndef ANALYSE_REQUEST_H
#define ANALYSE_REQUEST_H

#include "analyse/read/input.h"
#include "analyse/report/report.h"
#include "analyse/transform/select.h"

struct words {
	const char **items;
	uint32_t count, capacity;
};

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
	struct threshold gate, min_share;
};

#endif
