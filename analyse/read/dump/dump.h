/* dump.h - reads dumps, ipp's or igprof's, into a profile. */
#ifndef ANALYSE_READ_DUMP_DUMP_H
#define ANALYSE_READ_DUMP_DUMP_H

#include <stdio.h>

#include "analyse/base/lines.h"
#include "analyse/read/common/read_options.h"

/* Adds the input's dumps to the profile; `name` is for messages. After a failure the profile is fit only
 * to be freed. */
int dump_read(struct profile *profile, struct lines *lines, const char *name,
	      const struct read_options *options, struct error *err);

/* Reads only the start. Returns true, and the process, if it starts a dump that the library wrote of one. */
bool dump_peek(FILE *stream, struct strings *strings, struct process *process);

enum dump_kind { DUMP_NONE, DUMP_RECORDED, DUMP_MERGED };

/* Judges by the stream's first line. */
enum dump_kind dump_recognise(FILE *stream);

#endif
