/* request.h - what the user asks of an analysis, and what follows from that for both loading and reporting.
 */
#ifndef ANALYSE_DRIVER_REQUEST_H
#define ANALYSE_DRIVER_REQUEST_H

#include "analyse/base/option_parser.h"
#include "analyse/read/input.h"
#include "analyse/report/report.h"
#include "analyse/transform/select.h"

/* Zero is the default of every member but the format and the inputs. The strings are the caller's.
 * cli/options.c says which option sets each member, and ipp-analyse(1) what the option does. */
struct request {
	const struct format *format;
	struct report_options options; /* those that the format itself reads */
	const char *output, *counter, *binary;
	const char *baseline; /* the first of the baselines, or NULL */
	struct words inputs, baselines, symbol_folders, suppression_files;
	bool demangle, trust_files, use_peak, inlines, native, split_recursion, salvage, source;
	bool is_partial;
	int64_t jobs;
	struct line_filter filter;
	struct merge_rules merge;
	struct selection selection;
	struct rank_set ranks; /* an empty set stands for all */
	struct keys keys;
	struct time_spec from, to;
	struct threshold fail_above;
	bool allows_unfinished;
	uint32_t after_baseline; /* 1 + the index of the input that is the very next word after the last
				    baseline, or 0 */
};

void request_free(struct request *request);

/* Returns the name of the counter to report on, or NULL for the profile's first. */
const char *request_counter(const struct request *request, const struct profile *run);

/* Whether the output holds every counter, label and source line. */
bool request_is_whole(const struct request *request);

static inline bool request_has_range(const struct request *request)
{
	return request->from.text || request->to.text;
}

/* Whether --by needs the stacks of each process. Totals by host do not, since the ranks' flat profiles give
 * them. */
bool request_tells_processes_apart(const struct request *request);

/* Returns the spec of the request's view. The caller fills in the profiles and the counter. */
struct view_spec request_view_spec(const struct request *request);

#endif
