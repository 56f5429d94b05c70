/* contents.h - what a dump says, and in which order. The caller holds the dump lock. */
#ifndef LIB_DUMP_CONTENTS_H
#define LIB_DUMP_CONTENTS_H

#include <stdbool.h>

/* Notes what only the process itself can ask the kernel, before contents_write(). `end` is null for a
 * snapshot. */
void contents_prepare(const char *end, unsigned exit_status, unsigned snapshot);

/* Writes the dump to `fd`. It may run in a child process that shares the memory, and may run more than once.
 * Returns 0, or minus an error number. */
int contents_write(int fd, bool compress);

#endif
