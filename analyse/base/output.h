/* output.h - a file that is replaced whole or not at all.
 * A regular file is written under a temporary name and renamed, and symbolic links are followed.
 * Devices and pipes are written in place. Only one output may be open at a time. */
#ifndef ANALYSE_BASE_OUTPUT_H
#define ANALYSE_BASE_OUTPUT_H

#include <stdio.h>

#include "analyse/base/error.h"

struct output {
	FILE *stream;
	const char *name; /* for messages */
	char *target;
	char *temporary; /* the stream's file; NULL when writing in place */
};

/* A path of NULL or "-" is standard output. */
int output_open(struct output *out, const char *path, struct error *err);

/* Both close the output. Only a successful commit touches the target. */
int output_commit(struct output *out, struct error *err);
void output_abandon(struct output *out);

/* Abandons the output if `rc`, the result of writing it, is negative, and otherwise commits it. Returns `rc`,
 * or -1 if the commit fails. */
static inline int output_finish(struct output *out, int rc, struct error *err)
{
	if (rc >= 0)
		return output_commit(out, err) ?: rc;
	output_abandon(out);
	return rc;
}

/* Removes the open output's temporary file, if there is one. It is signal-safe, for use by atexit() and
 * signal handlers. */
void output_remove_temporary(void);

#endif
