/* trace_file.h - puts the trace beside a dump. For the thread that has the turn to dump. */
#ifndef LIB_MODES_REGIONS_TRACE_FILE_H
#define LIB_MODES_REGIONS_TRACE_FILE_H

#include "lib/dump/dump_names.h"

/* After `dump` has been written. Does nothing without --trace, and reports its own failures. */
void trace_file_write(const struct dump_request *request, const struct destination *dump);

/* The trace that the last call has put beside its dump, or NULL. */
const char *trace_file_beside(void);

/* After `dump` has been removed. */
void trace_file_remove(const struct destination *dump);

#endif
