/* contents.h - what a dump says, and in which order. The caller holds the dump lock. */
#ifndef LIB_DUMP_CONTENTS_H
#define LIB_DUMP_CONTENTS_H

#include "lib/dump/dump.h"

/* Notes what only the process itself can ask the kernel, before contents_write(). */
void contents_prepare(const struct dump_request *request, unsigned snapshot);

/* Writes the dump to `fd`. It may run in a child process that shares the memory, and may run more than once.
 * Returns 0, or minus an error number. */
int contents_write(int fd, bool compress);

/* Like contents_write(), but with no stacks and no amounts, so the recorders need not be frozen. */
int contents_write_empty(int fd, bool compress);

#endif
