/* own_allocator.h - warns of allocators inside the executable, which come before the library's hooks. */
#ifndef LIB_MODES_HEAP_OWN_ALLOCATOR_H
#define LIB_MODES_HEAP_OWN_ALLOCATOR_H

#include "lib/base/base.h"

/* The executable has a malloc of its own. */
extern HIDDEN bool heap_is_bypassed;

void heap_bypass_start(void);

/* For the thread that has the turn to dump. Signal-safe. */
void heap_bypass_review(void);

#endif
