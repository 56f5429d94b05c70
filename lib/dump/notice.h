/* notice.h - the closing line of the launched process: what the run has written, and what to type next. The
 * caller holds the dump lock. */
#ifndef LIB_DUMP_NOTICE_H
#define LIB_DUMP_NOTICE_H

#include "lib/dump/dump_names.h"

/* Notes the process's last dump, and the file that a profiler has put beside it, or NULL. */
void notice_own_dump(const struct destination *destination, const char *side_file);

/* Prints the closing line. It does nothing in any process but the launched one. */
void notice_print(void *unused);

#endif
