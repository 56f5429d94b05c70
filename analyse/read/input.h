/* input.h - reads a profile in any format that ipp knows. The content decides, not the name. */
#ifndef ANALYSE_READ_INPUT_H
#define ANALYSE_READ_INPUT_H

#include "analyse/read/dump/dump.h"

/* Adds the stream to the profile; `name` is for messages. After a failure the profile is fit only to be
 * freed. */
int input_read(struct profile *profile, FILE *stream, const char *name, const struct read_options *options,
	       struct error *err);

#endif
