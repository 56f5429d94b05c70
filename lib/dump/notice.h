/* notice.h - the launched process's closing line: what the run has written, and what to type next.
 * For the thread that has the turn to dump. */
#ifndef LIB_DUMP_NOTICE_H
#define LIB_DUMP_NOTICE_H

#include "lib/dump/dump_names.h"

/* Notes the process's last dump, and the file that a profiler has put beside it, or NULL. */
void notice_own_dump(const struct destination *destination, const char *side_file);

/* Does nothing in any other process. */
void notice_print(void *unused);

#endif
