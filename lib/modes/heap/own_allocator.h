/* own_allocator.h - warns of allocators inside the executable, which come before the library's hooks. */
#ifndef LIB_MODES_HEAP_OWN_ALLOCATOR_H
#define LIB_MODES_HEAP_OWN_ALLOCATOR_H

#include "lib/base/base.h"

/* The executable has a malloc of its own. */
extern HIDDEN bool own_allocator_has_malloc;

void own_allocator_start(void);

/* For the thread that has the turn to dump. Signal-safe. */
void own_allocator_review(void);

#endif
