/* resident.h - the resident size over time, and what it is made of at its peak. The caller of all but the
 * first two holds the dump lock. Signal-safe. */
#ifndef LIB_MODES_PULSE_RESIDENT_H
#define LIB_MODES_PULSE_RESIDENT_H

#include "lib/modes/pulse/memory_files.h"

/* Called at the start, and in the child of a fork. */
void resident_start(void);

/* About how much of the resident size is the library's. */
uint64_t resident_own_bytes(void);

/* Adds a size that is known without a reading. */
void resident_note(uint64_t age_ns, uint64_t bytes);

/* Takes a reading, and returns it. It opens files. */
struct memory_sizes resident_read(uint64_t age_ns);

/* Takes the last reading for a dump. It opens files. */
void resident_settle(void);

void resident_write_facts(void);

#endif
