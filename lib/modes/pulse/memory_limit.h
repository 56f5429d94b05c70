/* memory_limit.h - finds the limit on memory that the process is nearest to. */
#ifndef LIB_MODES_PULSE_MEMORY_LIMIT_H
#define LIB_MODES_PULSE_MEMORY_LIMIT_H

#include "lib/modes/pulse/memory_files.h"

/* `used` includes the other processes that share the limit. Both are 0 if no limit is known. */
struct memory_limit {
	uint64_t bytes, used;
};

/* Reads what the environment says. It is called at the start. */
void memory_limit_start(void);

/* The caller holds the dump lock and is free to open files. Signal-safe. */
struct memory_limit memory_limit_nearest(const struct memory_sizes *own);

#endif
