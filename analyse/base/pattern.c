#include "analyse/base/pattern.h"

#include <string.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "analyse/base/array.h"

struct pattern {
	pcre2_code *code;
	pcre2_match_data *data;
	int fault;
	char text[];
};

static int explain(const char *text, int code, struct error *err)
{
	PCRE2_UCHAR cause[256];

	pcre2_get_error_message(code, cause, sizeof(cause));
	return error_set(err, "the pattern '%s': %s", text, (const char *)cause);
}

struct pattern *pattern_compile(const char *text, struct error *err)
{
	size_t length = strlen(text);
	struct pattern *pattern = allocate(1, sizeof(*pattern) + length + 1);
	PCRE2_SIZE offset;
	int code;

	memcpy(pattern->text, text, length + 1);
	pattern->code = pcre2_compile((PCRE2_SPTR)text, length, 0, &code, &offset, NULL);
	pattern->data = pcre2_match_data_create(1, NULL);
	if (pattern->code)
		return pattern;
	explain(text, code, err);
	pattern_free(pattern);
	return NULL;
}

int pattern_validate(const char *text, struct error *err)
{
	struct pattern *pattern = pattern_compile(text, err);
	int rc = pattern ? 0 : -1;

	pattern_free(pattern);
	return rc;
}

void pattern_free(struct pattern *pattern)
{
	if (!pattern)
		return;
	pcre2_code_free(pattern->code);
	pcre2_match_data_free(pattern->data);
	free(pattern);
}

const char *pattern_text(const struct pattern *pattern)
{
	return pattern->text;
}

static bool match(struct pattern *pattern, const char *subject, uint32_t flags)
{
	if (!subject || pattern->fault)
		return false;
	if (!strcmp(subject, pattern->text))
		return true;
	int rc = pcre2_match(pattern->code, (PCRE2_SPTR)subject, PCRE2_ZERO_TERMINATED, 0, flags,
			     pattern->data, NULL);
	if (rc < 0 && rc != PCRE2_ERROR_NOMATCH)
		pattern->fault = rc;
	return rc >= 0;
}

bool pattern_finds(struct pattern *pattern, const char *subject)
{
	return match(pattern, subject, 0);
}

bool pattern_covers(struct pattern *pattern, const char *subject)
{
	return match(pattern, subject, PCRE2_ANCHORED | PCRE2_ENDANCHORED);
}

int pattern_check(struct pattern *pattern, struct error *err)
{
	int fault = pattern ? pattern->fault : 0;

	if (!fault)
		return 0;
	pattern->fault = 0;
	return explain(pattern->text, fault, err);
}
