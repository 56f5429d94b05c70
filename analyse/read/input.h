/* input.h - reads a profile in any format that ipp knows. The content decides which, not the name. */
#ifndef ANALYSE_READ_INPUT_H
#define ANALYSE_READ_INPUT_H

#include <stdio.h>

#include "analyse/read/common/read_options.h"

/* Adds what the stream holds, compressed or not, to the profile. The stream stays the caller's. Returns 0, or
 * -1 with a message that starts with `name`; the profile can then only be freed.
 * Several threads may call this at once, each with its own profile, string pool and options. The exception is
 * when options->binary is set, since a reader may then call libbfd, which is not thread-safe. */
int input_read(struct profile *profile, FILE *stream, const char *name, const struct read_options *options,
	       struct error *err);

/* Call this once for a profile, when all its inputs have been added up and its frames have their names. */
int input_finish(struct profile *profile, struct error *err);

#endif
