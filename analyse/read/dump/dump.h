/* dump.h - looks at the start of a dump without reading the rest; input_read() reads a whole one.
 * Any thread may call these functions. They leave the stream open, at an unknown position, and report no
 * errors, since input_read() will meet the same ones. */
#ifndef ANALYSE_READ_DUMP_DUMP_H
#define ANALYSE_READ_DUMP_DUMP_H

#include <stdio.h>

#include "analyse/model/profile.h"

/* If the stream starts with a dump that libipp wrote, returns true and the process that it describes, whose
 * texts are interned in `strings`. Returns false for a merged dump, for igprof's and for anything else. */
bool dump_peek(FILE *stream, struct strings *strings, struct process *process);

/* A recorded dump comes from libipp or igprof, and a merged one from ipp-analyse --merge. */
enum dump_kind { DUMP_NONE, DUMP_RECORDED, DUMP_MERGED };

/* Tells the kind from the stream's first line. */
enum dump_kind dump_recognise(FILE *stream);

#endif
