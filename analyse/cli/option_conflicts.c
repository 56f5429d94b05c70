#include "analyse/cli/option_conflicts.h"

#include <string.h>

static int check_combinations(const struct request *request, const struct format *const *formats,
			      struct error *err)
{
	const struct format *format = request->format;

	if (request->options.igprof &&
	    (!string_compare(request->output, "ascending") || !string_compare(request->output, "descending")))
		return error_set(
			err, "-o names the output here, and is not igprof's --order; for a file, write ./%s",
			request->output);
	if (request->options.is_relative && !request->baseline)
		return error_set(err, "--diff-mode needs --baseline");
	if (format->check_options && format->check_options(request, err) < 0)
		return -1;
	for (; request->suppression_files.count && !(format->takes & TAKES_SUPPRESSIONS) && *formats;
	     formats++)
		if ((*formats)->takes & TAKES_SUPPRESSIONS)
			return error_set(err, "--suppressions applies only to %s", (*formats)->option.name);
	if (format->output == OUTPUT_DUMP && (merge_rules_exist(&request->merge) || request->baseline))
		return error_set(err,
				 "%s keeps every frame and value; give merge rules and a baseline when "
				 "reporting on it",
				 format->option.name);
	return 0;
}

/* Refuses each option that the format would silently ignore. */
static int check_format(const struct request *request, struct error *err)
{
	const struct format *format = request->format;
	const struct report_options *options = &request->options;
	const struct {
		const char *option;
		bool is_given, is_refused;
	} rules[] = {
		{ "--by", request->keys.count, format->refuses & REFUSES_BY },
		{ "--report", request->counter, format->refuses & REFUSES_REPORT },
		{ "a merge rule", merge_rules_exist(&request->merge), format->refuses & REFUSES_MERGE_RULES },
		{ "--split-recursion", request->split_recursion, format->refuses & REFUSES_SPLIT_RECURSION },
		{ "--limit", options->limit, !(format->takes & TAKES_LIMIT) },
		{ "--sort", options->sort, !(format->takes & TAKES_SORT) },
		{ "--sort hits", options->sort == SORT_HITS, format->refuses & REFUSES_SORT_HITS },
		{ "--baseline", request->baseline, format->refuses & REFUSES_BASELINE },
		{ "--by region or state",
		  keys_have(&request->keys, KEY_REGION) || keys_have(&request->keys, KEY_STATE),
		  format->refuses & REFUSES_BY_REGION_OR_STATE },
		{ "--min-percent", options->min_share.is_set, !(format->takes & TAKES_MIN_PERCENT_AND_ROOT) },
		{ "--root", options->root, !(format->takes & TAKES_MIN_PERCENT_AND_ROOT) },
		{ "--source", request->source, !(format->takes & TAKES_SOURCE) },
		{ "--fail-above", request->fail_above.is_set, format->refuses & REFUSES_FAIL_ABOVE },
		{ "--output", request->output, format->is_interactive },
	};

	for (size_t i = 0; i < LENGTH(rules); i++)
		if (rules[i].is_given && rules[i].is_refused)
			return error_set(err, "%s does not apply to %s", rules[i].option,
					 format->option.name);
	return 0;
}

int option_conflicts_check(const struct request *request, const struct format *const *formats,
			   struct error *err)
{
	bool reads_standard_input = !string_compare(request->baseline, "-");

	if (check_combinations(request, formats, err) < 0 || check_format(request, err) < 0)
		return -1;
	if (request->fail_above.is_set && !request->baseline)
		return error_set(err, "--fail-above needs --baseline");
	for (uint32_t i = 0; i < request->inputs.count; i++)
		reads_standard_input |= !strcmp(request->inputs.items[i], "-");
	if (reads_standard_input && request->format->is_interactive)
		return error_set(err, "%s reads commands from standard input, so name the dumps",
				 request->format->option.name);
	return 0;
}
