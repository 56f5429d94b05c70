/* option_conflicts.c - refuses options that contradict one another or their format. */
#include "analyse/cli/options.h"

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
	if (request->fail_above.is_set && line_filter_exists(&request->filter))
		return error_set(
			err,
			"--fail-above takes no bounds on stacks, since those do not apply to the baseline");
	if (request->to.text && (request->to.number <= 0 || request->from.is_share == request->to.is_share) &&
	    request->from.number >= request->to.number)
		return error_set(err, "the range from %.40s to %.40s is %s",
				 request->from.text ?: "the start", request->to.text,
				 request->from.number > request->to.number ? "reversed" : "empty");
	if (request_has_range(request) && request->use_peak)
		return error_set(err,
				 "peaks are known only for the whole run, so --value peak takes no range");
	if (request_has_range(request) && request->is_partial)
		return error_set(err,
				 "--partial takes no range, which would count from the start of this part "
				 "and not of the job; merge all of the original dumps at once");
	if (format->check_options && format->check_options(request, err) < 0)
		return -1;
	for (; request->suppression_files.count && format->data != DATA_LIVE_COUNTER && *formats; formats++)
		if ((*formats)->data == DATA_LIVE_COUNTER)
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
	bool is_of_regions = format->data == DATA_REGIONS, is_of_job = format->data == DATA_JOB;
	bool compares_ranks = format->ranks == RANKS_COMPARED && !is_of_job;
	const struct {
		const char *option;
		bool is_given, applies;
	} rules[] = {
		{ "--by", request->keys.count, format_takes_keys(format) },
		{ "--report", request->counter, !format_counter(format) && !is_of_job },
		{ "--baseline", request->baseline, !format_shows_one_run(format) && !is_of_job },
		{ "--value peak", request->use_peak, !format_shows_one_run(format) && !is_of_job },
		{ "a range of time", request_has_range(request), format->data != DATA_THREAD_STACKS },
		{ "a merge rule", merge_rules_exist(&request->merge), !is_of_regions && !is_of_job },
		{ "--split-recursion", request->split_recursion,
		  format->view != VIEW_WITH_LINES && !is_of_job },
		{ "--native", request->native, format->output != OUTPUT_DUMP },
		{ "--partial", request->is_partial, format->output == OUTPUT_DUMP },
		{ "--limit", options->limit, format->takes_limit },
		{ "--sort", options->sort, format->view == VIEW_ROWS || is_of_regions || compares_ranks },
		{ "--sort hits", options->sort == SORT_HITS, !compares_ranks },
		{ "--by region or state",
		  keys_have(&request->keys, KEY_REGION) || keys_have(&request->keys, KEY_STATE),
		  !compares_ranks },
		{ "--by host or path",
		  keys_have(&request->keys, KEY_HOST) || keys_have(&request->keys, KEY_PATH),
		  !compares_ranks },
		{ "--min-percent", options->min_share.is_set, is_of_regions },
		{ "--root", options->root, is_of_regions },
		{ "--source", request->source,
		  format->data == DATA_WHOLE_PROFILE && format->output != OUTPUT_DUMP },
		{ "--fail-above", request->fail_above.is_set, !format->is_interactive },
		{ "--output", request->output, !format->is_interactive },
	};

	for (size_t i = 0; i < LENGTH(rules); i++)
		if (rules[i].is_given && !rules[i].applies)
			return error_set(err, "%s does not apply to %s", rules[i].option,
					 format->option.name);
	return 0;
}

static bool has_dash(const struct words *words)
{
	for (uint32_t i = 0; i < words->count; i++)
		if (!strcmp(words->items[i], "-"))
			return true;
	return false;
}

int option_conflicts_check(const struct request *request, const struct format *const *formats,
			   struct error *err)
{
	bool reads_standard_input = has_dash(&request->inputs) || has_dash(&request->baselines);

	if (check_combinations(request, formats, err) < 0 || check_format(request, err) < 0)
		return -1;
	if (request->fail_above.is_set && !request->baseline)
		return error_set(err, "--fail-above needs --baseline");
	if (request->allows_unfinished && !request->fail_above.is_set)
		return error_set(err, "--allow-unfinished needs --fail-above");
	if (reads_standard_input && request->format->is_interactive)
		return error_set(err, "%s reads commands from standard input, so name the dumps",
				 request->format->option.name);
	return 0;
}
