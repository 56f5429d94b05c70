/* heap_bypass.h - warns of allocators inside the executable, which come before the library's hooks. */
#ifndef LIB_PROFILERS_HEAP_BYPASS_H
#define LIB_PROFILERS_HEAP_BYPASS_H

#include "lib/base/base.h"

/* The executable has a malloc of its own. */
extern HIDDEN bool heap_is_bypassed;

void heap_bypass_start(void);

/* For the thread that has the turn to dump. Signal-safe. */
void heap_bypass_review(void);

#endif
