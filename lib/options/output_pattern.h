/* output_pattern.h - fills in the fields of -o: %r, %p, %h, %n and %%. Shared with the launcher. Signal-safe.
 */
#ifndef LIB_OPTIONS_OUTPUT_PATTERN_H
#define LIB_OPTIONS_OUTPUT_PATTERN_H

#include "lib/options/job.h"

enum { PATTERN_PROGRAM_BYTES = 128 }; /* the most of a program's name that goes into a file's */

/* Whose dump it is. Null stands for anybody's: the result is then a word for a shell, with wildcards. */
struct output_pattern_owner {
	const struct job *job;
	const char *argv0;
	int pid;
};

/* A command has no fields, and neither has a name with igprof's defaults. */
bool output_pattern_has(const struct options *options, char field);

/* Adds the first `length` bytes of -o's value. */
void output_pattern_add(const struct options *options, size_t length,
			const struct output_pattern_owner *owner, struct text *text);

#endif
