/* notice.h - the launched process's closing line: what the run has written, and what to type next.
 * For the thread that has the turn to dump. */
#ifndef LIB_DUMP_NOTICE_H
#define LIB_DUMP_NOTICE_H

#include "lib/dump/dump_names.h"

void notice_own_dump(const struct destination *destination);

/* Does nothing in any other process. */
void notice_print(void *unused);

#endif
