/* trace_file.h - puts the trace beside a dump. For the thread that has the turn to dump. */
#ifndef LIB_MODES_REGIONS_TRACE_FILE_H
#define LIB_MODES_REGIONS_TRACE_FILE_H

#include "lib/dump/dump_names.h"

/* The trace profiler's after_dump() and dump_removed(). The first reports its own failures. */
const char *trace_file_write(const struct dump_request *request, const struct destination *dump);
void trace_file_remove(const struct destination *dump);

#endif
