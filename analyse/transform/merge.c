#include "analyse/transform/merge.h"

#include <string.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "analyse/base/libiberty.h"

struct merge_pattern {
	pcre2_code *code;
	char *replacement;
};

static int pattern_error(int code, const char *what, size_t length, struct error *err)
{
	PCRE2_UCHAR cause[256];

	pcre2_get_error_message(code, cause, sizeof(cause));
	return error_set(err, "'%.*s': %s", (int)length, what, (const char *)cause);
}

static int compile(struct merge_pattern *pattern, const char *text, size_t length, struct error *err)
{
	PCRE2_SIZE offset;
	int code;

	pattern->code = pcre2_compile((PCRE2_SPTR)text, length, 0, &code, &offset, NULL);
	return pattern->code ? 0 : pattern_error(code, text, length, err);
}

/* Turns igprof's \1 into PCRE2's ${1}. */
static int set_replacement(struct merge_pattern *pattern, const char *text, size_t length, struct error *err)
{
	char *to = pattern->replacement = allocate(2 * length + 1, 1);
	uint32_t groups;

	pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &groups);
	for (size_t i = 0; i < length; i++) {
		if (text[i] == '\\' && ++i < length && text[i] >= '0' && text[i] <= '9') {
			if ((uint32_t)(text[i] - '0') > groups)
				return error_set(err, "the pattern has no group for \\%c", text[i]);
			to += sprintf(to, "${%c}", text[i]);
		} else if (i == length) {
			return error_set(err, "a replacement ends in a backslash");
		} else {
			to += sprintf(to, "%c%s", text[i], text[i] == '$' ? "$" : "");
		}
	}
	return 0;
}

int merge_parse_substitutions(struct merge_rules *rules, const char *text, struct error *err)
{
	do {
		const char *middle = text[0] == 's' && text[1] ? strchr(text + 2, text[1]) : NULL;
		const char *end = middle ? strchr(middle + 1, text[1]) : NULL;

		if (!end || (end[1] && end[1] != ';'))
			return error_set(err, "'%s' is not of the form s/PATTERN/REPLACEMENT/", text);
		struct merge_pattern *pattern = array_push(&rules->substitutions);
		if (compile(pattern, text + 2, (size_t)(middle - text - 2), err) < 0 ||
		    set_replacement(pattern, middle + 1, (size_t)(end - middle - 1), err) < 0)
			return -1;
		text = end + 1 + (end[1] == ';');
	} while (*text);
	return 0;
}

int merge_parse_ancestors(struct merge_rules *rules, const char *text, struct error *err)
{
	const char *slash = strchr(text, '/');

	if (!slash || !slash[1])
		return error_set(err, "'%s' is not of the form ANCESTOR>FUNCTION/NAME", text);
	for (size_t length; text <= slash; text += length + 1) {
		length = strcspn(text, ">/");
		if (compile(array_push(&rules->ancestors), text, length, err) < 0)
			return -1;
	}
	rules->ancestors.items[rules->ancestors.count - 1].replacement = xstrdup(slash + 1);
	return 0;
}

static void free_patterns(struct merge_pattern *patterns, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		pcre2_code_free(patterns[i].code);
		free(patterns[i].replacement);
	}
	free(patterns);
}

void merge_rules_free(struct merge_rules *rules)
{
	free_patterns(rules->substitutions.items, rules->substitutions.count);
	free_patterns(rules->ancestors.items, rules->ancestors.count);
}

/* Returns the function under a new symbol. It gets no scope, so all that are given one symbol become one
 * function. */
static uint32_t renamed(struct view *view, uint32_t function, const char *symbol)
{
	const struct function *old = &view->functions.items[function];

	return view_function(view, &(struct function){ .symbol = symbol,
						       .source = old->source,
						       .line = old->line,
						       .group = old->group,
						       .inlined = old->inlined,
						       .kind = old->kind,
						       .file = old->file });
}

/* Gives the interned result, which is the subject itself if nothing changed. */
static int substitute(const struct merge_pattern *pattern, const char *subject, struct strings *strings,
		      const char **result, struct error *err)
{
	uint32_t flags =
		PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH;
	PCRE2_SIZE size = strlen(subject) + 256;
	int rc = PCRE2_ERROR_NOMEMORY;

	for (int attempt = 0; attempt < 2 && rc == PCRE2_ERROR_NOMEMORY; attempt++) {
		char *text = allocate(size, 1);

		rc = pcre2_substitute(pattern->code, (PCRE2_SPTR)subject, PCRE2_ZERO_TERMINATED, 0, flags,
				      NULL, NULL, (PCRE2_SPTR)pattern->replacement, PCRE2_ZERO_TERMINATED,
				      (PCRE2_UCHAR *)text, &size);
		*result = rc > 0 ? strings_intern(strings, text) : subject;
		free(text);
	}
	return rc < 0 ? pattern_error(rc, subject, strlen(subject), err) : 0;
}

static int by_substitution(struct view *view, const struct merge_rules *rules, uint32_t *function, bool *used,
			   struct error *err)
{
	const char *subjects[] = { view->functions.items[*function].symbol,
				   view->functions.items[*function].file };

	for (uint32_t i = 0; i < rules->substitutions.count; i++)
		for (size_t k = 0; k < LENGTH(subjects); k++) {
			const char *result;

			if (substitute(&rules->substitutions.items[i], subjects[k], view->strings, &result,
				       err) < 0)
				return error_set(err, "--merge-regexp cannot be matched against %s",
						 err->message);
			if (result != subjects[k]) {
				used[i] = true;
				*function = renamed(view, *function, result);
				return 0;
			}
		}
	return 0;
}

/* Markers have no library, and keep their names. */
static uint32_t by_library(struct view *view, uint32_t function)
{
	const char *file = view->functions.items[function].file;

	return file == view->functions.items[0].file ? function : renamed(view, function, file);
}

/* Applies the substitutions or, if `rules` is NULL, merges by library. Functions are taken in the order of
 * the nodes, since a merged function has the file of the first that went into it. */
static int merge_functions(struct view *view, const struct merge_rules *rules, unsigned flags,
			   struct error *err)
{
	uint32_t *merged = allocate(view->functions.count, sizeof(*merged));
	uint32_t *keys = allocate(view->tree.nodes.count, sizeof(*keys));
	bool *used = allocate(rules ? rules->substitutions.count : 0, sizeof(*used));
	int rc = 0;

	for (uint32_t node = 1; rc == 0 && node < view->tree.nodes.count; node++) {
		uint32_t function = view->tree.nodes.items[node].key;

		if (!merged[function]) {
			merged[function] = rules ? function : by_library(view, function);
			rc = rules ? by_substitution(view, rules, &merged[function], used, err) : 0;
		}
		keys[node] = merged[function];
	}
	if (rc == 0)
		view_rebuild(view, keys, flags);
	for (uint32_t i = 0; rules && i < rules->substitutions.count; i++)
		view->has_unused_rule |= !used[i];
	free(used);
	free(merged);
	free(keys);
	return rc;
}

/* One step of a rule of --merge-ancestors. For a function whose ancestors have matched the first `matched`
 * patterns, it records whether the function matches the next pattern, and which function it becomes. */
struct rule_step {
	uint32_t function, matched;
	uint32_t result, matches;
};

static int take_step(struct view *view, const struct merge_pattern *patterns, uint32_t count,
		     struct rule_step *step, struct error *err)
{
	const char *symbol = view->functions.items[step->function].symbol,
		   *name = patterns[count - 1].replacement;

	if (step->matched == count) {
		step->result =
			renamed(view, step->function, strings_format(view->strings, "%s:%s", name, symbol));
		return 0;
	}
	pcre2_match_data *data = pcre2_match_data_create(1, NULL);
	int rc = pcre2_match(patterns[step->matched].code, (PCRE2_SPTR)symbol, PCRE2_ZERO_TERMINATED, 0, 0,
			     data, NULL);
	pcre2_match_data_free(data);
	if (rc < 0 && rc != PCRE2_ERROR_NOMATCH) {
		pattern_error(rc, symbol, strlen(symbol), err);
		return error_set(err, "--merge-ancestors cannot be matched against %s", err->message);
	}
	step->matches = rc >= 0;
	step->result = step->matches && step->matched + 1 == count
			       ? renamed(view, step->function, strings_intern(view->strings, name))
			       : step->function;
	return 0;
}

static int merge_ancestors(struct view *view, const struct merge_pattern *patterns, uint32_t count,
			   struct error *err)
{
	uint32_t *matched = allocate(view->tree.nodes.count, sizeof(*matched));
	uint32_t *keys = allocate(view->tree.nodes.count, sizeof(*keys));
	TABLE(struct rule_step) steps = { 0 };
	bool used = false;
	int rc = 0;

	for (uint32_t node = 0; rc == 0 && node < view->tree.nodes.count; node++) {
		const struct node *at = &view->tree.nodes.items[node];
		struct rule_step step = { .function = at->key, .matched = matched[at->parent] };
		uint32_t known = steps.count,
			 index = table_intern(&steps, &step, offsetof(struct rule_step, result));

		if (index == known)
			rc = take_step(view, patterns, count, &steps.items[index], err);
		keys[node] = steps.items[index].result;
		matched[node] = step.matched + steps.items[index].matches;
		used |= matched[node] == count;
	}
	view->has_unused_rule |= !used;
	if (rc == 0)
		view_rebuild(view, keys, 0);
	table_free(&steps);
	free(matched);
	free(keys);
	return rc;
}

int merge_apply(struct view *view, const struct merge_rules *rules, bool igprof, struct error *err)
{
	unsigned flags = REBUILD_COLLAPSE | (igprof ? REBUILD_KEEP_OUTERMOST : 0);

	if (rules->libraries && merge_functions(view, NULL, flags, err) < 0)
		return -1;
	if (rules->substitutions.count && merge_functions(view, rules, flags, err) < 0)
		return -1;
	for (uint32_t first = 0, last = 0; last < rules->ancestors.count; last++)
		if (rules->ancestors.items[last].replacement) {
			if (merge_ancestors(view, rules->ancestors.items + first, last + 1 - first, err) < 0)
				return -1;
			first = last + 1;
		}
	return 0;
}
