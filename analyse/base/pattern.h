/* pattern.h - a user's regular expression, in PCRE2's syntax. Only one thread may use a pattern at a time. */
#ifndef ANALYSE_BASE_PATTERN_H
#define ANALYSE_BASE_PATTERN_H

#include <stdbool.h>

#include "analyse/base/error.h"

struct pattern;

/* Returns NULL, and the cause, if the text is no regular expression. */
struct pattern *pattern_compile(const char *text, struct error *err);

/* Fails as pattern_compile() does, but keeps nothing. */
int pattern_validate(const char *text, struct error *err);

/* May be given NULL. */
void pattern_free(struct pattern *pattern);

const char *pattern_text(const struct pattern *pattern);

/* Whether the pattern matches a part of the subject, or all of it. A subject that equals the pattern's own
 * text always matches, so that a user can paste a C++ name. A subject of NULL never matches. */
bool pattern_finds(struct pattern *pattern, const char *subject);
bool pattern_covers(struct pattern *pattern, const char *subject);

/* Fails if PCRE2 gave up on a match, as too costly, since the last check. May be given NULL. */
int pattern_check(struct pattern *pattern, struct error *err);

#endif
