#include "analyse/cli/option_conflicts.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int check_request(struct request *request, struct error *err)
{
	unsigned traits = request->format->traits;
	bool regroups = merge_rules_exist(&request->merge);
	struct stat input;

	if (!request->inputs.count && (fstat(STDIN_FILENO, &input) != 0 || S_ISCHR(input.st_mode)))
		return error_set(err, "no input; name a dump");
	if (!request->inputs.count)
		*array_push(&request->inputs) = "-";
	if (request->igprof &&
	    (!string_compare(request->output, "ascending") || !string_compare(request->output, "descending")))
		return error_set(
			err, "-o names the output here, and is not igprof's --order; for a file, write ./%s",
			request->output);
	if (request->is_relative && !request->baseline)
		return error_set(err, "--diff-mode needs --baseline");
	if ((traits & FORMAT_TAKES_COUNT) && !request->top)
		return error_set(err, "%s needs a number above 0", request->format->name);
	if (request->suppression_files.count && !(traits & FORMAT_LEAKS))
		return error_set(err, "--suppressions applies only to --leaks");
	if ((traits & FORMAT_LEAKS) && (regroups || request->use_peak))
		return error_set(err,
				 "%s lists stacks as they were at the end, so it takes no merge rule and no "
				 "--value peak",
				 request->format->name);
	if ((traits & FORMAT_NO_VIEW) && (regroups || request->baseline))
		return error_set(err,
				 "%s keeps every frame and value; give merge rules and a baseline when "
				 "reporting on it",
				 request->format->name);
	return 0;
}

/* An option that a format would silently ignore is refused. */
static int check_fit(const struct request *request, struct error *err)
{
	const struct format *format = request->format;
	const struct {
		const char *option;
		bool is_given, fits;
	} rules[] = {
		{ "--by", request->keys.count,
		  !(format->traits & (FORMAT_WHOLE_PROFILE | FORMAT_LEAKS | FORMAT_LINES | FORMAT_REGIONS)) },
		{ "--report", request->counter, !(format->traits & FORMAT_REGIONS) },
		{ "a merge rule", merge_rules_exist(&request->merge), !(format->traits & FORMAT_REGIONS) },
		{ "--split-recursion", request->split_recursion, !(format->traits & FORMAT_LINES) },
		{ "--limit", request->limit, format->traits & FORMAT_LIMITED },
		{ "--sort", request->sort, format->traits & (FORMAT_ROWS | FORMAT_REGIONS | FORMAT_BALANCE) },
		{ "--sort hits", request->sort == SORT_HITS, format->write != imbalance_write },
		{ "--baseline", request->baseline, !(format->traits & (FORMAT_BALANCE | FORMAT_REGIONS)) },
		{ "--by region or state",
		  keys_have(&request->keys, KEY_REGION) || keys_have(&request->keys, KEY_STATE),
		  format->write != imbalance_write },
		{ "--min-percent", request->min_share.is_set, format->traits & FORMAT_REGIONS },
		{ "--root", request->root, format->traits & FORMAT_REGIONS },
		{ "--source", request->source,
		  (format->traits & FORMAT_WHOLE_PROFILE) && !(format->traits & FORMAT_NO_VIEW) },
		{ "--fail-above", request->fail_above.is_set, !(format->traits & FORMAT_PROMPT) },
		{ "--output", request->output, !(format->traits & FORMAT_PROMPT) },
	};
	bool reads_standard_input = !string_compare(request->baseline, "-");

	for (size_t i = 0; i < LENGTH(rules); i++)
		if (rules[i].is_given && !rules[i].fits)
			return error_set(err, "%s does not apply to %s", rules[i].option, format->name);
	if (request->fail_above.is_set && !request->baseline)
		return error_set(err, "--fail-above needs --baseline");
	for (uint32_t i = 0; i < request->inputs.count; i++)
		reads_standard_input |= !strcmp(request->inputs.items[i], "-");
	if (reads_standard_input && (format->traits & FORMAT_PROMPT))
		return error_set(err, "%s reads commands from standard input, so name the dumps",
				 format->name);
	return 0;
}

int option_conflicts_check(struct request *request, struct error *err)
{
	return check_request(request, err) ?: check_fit(request, err);
}
