/* strings.h - a pool that keeps one copy of each string, so that equal strings are equal pointers.
 * A string lives until its pool is destroyed. */
#ifndef ANALYSE_BASE_STRINGS_H
#define ANALYSE_BASE_STRINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct strings;

struct strings *strings_create(void);
void strings_destroy(struct strings *pool);

/* NULL gives NULL. */
const char *strings_intern(struct strings *pool, const char *text);
const char *strings_format(struct strings *pool, const char *format, ...)
	__attribute__((format(printf, 2, 3), returns_nonnull));

/* strcmp() that puts NULL first. */
int string_compare(const char *a, const char *b);
bool string_ends(const char *text, const char *suffix);

static inline bool string_starts(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* The list of prefixes ends in NULL. */
bool string_starts_any(const char *text, const char *const *prefixes);

/* What follows the last slash. */
const char *path_base(const char *path);

/* The end of the path by which reports call a file. That is its base name, except that every package of
 * Python's has an __init__.py, so that one and __main__.py keep their folder. */
const char *path_short(const char *path);

#endif
