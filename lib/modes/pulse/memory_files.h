/* memory_files.h - reads what the kernel says about memory. The caller holds the dump lock and is free to
 * open files. What cannot be read is 0, or empty. Signal-safe. */
#ifndef LIB_MODES_PULSE_MEMORY_FILES_H
#define LIB_MODES_PULSE_MEMORY_FILES_H

#include "lib/base/base.h"

/* In bytes. `files` is the resident part of mapped files and of shared memory. */
struct memory_sizes {
	uint64_t addresses, resident, files, data;
};

struct memory_sizes memory_files_sizes(void);

/* The highest resident size of this program. getrusage() would also count the one that it has replaced. */
uint64_t memory_files_peak(void);

/* The size of the heaps that glibc has mapped for the arenas of threads. It takes a microsecond for each
 * mapping of the process. */
uint64_t memory_files_arenas(void);

/* Returns the start of a small file, which is valid until the next call of any function above. */
const char *memory_files_read(const char *path);

/* The number that follows `name` at the start of a line. */
uint64_t memory_files_field(const char *text, const char *name);

#endif
