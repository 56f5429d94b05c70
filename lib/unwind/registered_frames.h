/* registered_frames.h - the unwind tables that a JIT compiler has handed to __register_frame() or its kin. */
#ifndef LIB_UNWIND_REGISTERED_FRAMES_H
#define LIB_UNWIND_REGISTERED_FRAMES_H

#include "lib/unwind/cfi.h"
#include "lib/unwind/generated.h"

/* Asks for the calls of those functions, at the start. */
void registered_frames_start(void);

/* How many tables have been registered so far. Signal-safe. */
uint64_t registered_frames_count(void);

/* Finds the entry for an address, and the moment before which a name for it may be that of earlier code. When
 * its table is taken back, generated_end_lives() is called for its code. The caller holds the sites lock.
 * Signal-safe. */
bool registered_frames_find(uintptr_t address, struct cfi_entry *entry, struct generated_moment *since);

#endif
