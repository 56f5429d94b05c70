/* output_pattern.h - fills in the fields of -o: %r, %p, %h, %n and %%. The launcher and the library both use
 * this. Signal-safe. */
#ifndef LIB_OPTIONS_OUTPUT_PATTERN_H
#define LIB_OPTIONS_OUTPUT_PATTERN_H

#include "lib/options/job.h"

enum { PATTERN_PROGRAM_BYTES = 128 }; /* %n is cut to this length */

/* The process whose dump is being named. A null owner stands for any process: the result is then a word for a
 * shell, with * for each field. */
struct output_pattern_owner {
	const struct job *job;
	const char *argv0;
	int pid;
};

/* Whether -o has the field with this letter. A '|command' has no fields, and neither has any name under
 * --igprof. */
bool output_pattern_has(const struct options *options, char field);

/* Adds the first `length` bytes of -o's value to `text`, with the fields filled in. */
void output_pattern_add(const struct options *options, size_t length,
			const struct output_pattern_owner *owner, struct text *text);

#endif
