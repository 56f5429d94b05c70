/* glob.c - matches wildcards without recursion, by going back to the last star. */
#include "lib/base/glob.h"

#include <string.h>

/* `set` points after a [. Returns what follows the closing ], or NULL if there is none. */
static const char *match_set(const char *set, unsigned char c, bool *matches)
{
	bool is_negated = *set == '!' || *set == '^', found = false;
	const unsigned char *at = (const unsigned char *)set + is_negated;

	do {
		if (!*at)
			return NULL;
		unsigned char low = *at++, high = low;

		if (at[0] == '-' && at[1] && at[1] != ']') {
			high = at[1];
			at += 2;
		}
		found |= low <= c && c <= high;
	} while (*at != ']');
	*matches = found != is_negated;
	return (const char *)at + 1;
}

/* Returns the rest of the pattern if its first element matches `c`, and otherwise NULL. */
static const char *match_one(const char *pattern, char c)
{
	bool matches = false;
	const char *rest = *pattern == '[' ? match_set(pattern + 1, (unsigned char)c, &matches) : NULL;

	if (rest)
		return matches ? rest : NULL;
	if (*pattern == '?')
		return pattern + 1;
	pattern += *pattern == '\\' && pattern[1];
	return *pattern == c ? pattern + 1 : NULL;
}

bool glob_matches(const char *pattern, const char *name)
{
	const char *after_star = NULL, *retry = NULL, *rest;

	while (*name) {
		if (*pattern == '*') {
			after_star = ++pattern;
			retry = name;
		} else if ((rest = match_one(pattern, *name))) {
			pattern = rest;
			name++;
		} else if (after_star) {
			pattern = after_star;
			name = ++retry;
		} else {
			return false;
		}
	}
	return !pattern[strspn(pattern, "*")];
}
