/* contents.h - what a dump says, and in which order. For the thread that has the turn to dump. */
#ifndef LIB_DUMP_CONTENTS_H
#define LIB_DUMP_CONTENTS_H

#include <stdbool.h>

/* Notes what only the process itself can ask the kernel. `end` is null for a snapshot. */
void contents_prepare(const char *end, unsigned snapshot);

/* May run in a helper process, and more than once. Returns 0, or minus an error number. */
int contents_write(int fd, bool compress);

#endif
