/* mmap.h - lets another mode hear of the calls of mmap() while --mmap has their slots. */
#ifndef LIB_MODES_RESOURCES_MMAP_H
#define LIB_MODES_RESOURCES_MMAP_H

#include "lib/base/base.h"

/* It is set at the start, and called before the mapping is made. It must be signal-safe and keep errno. */
extern HIDDEN void (*mmap_observer)(size_t size, int protection, int flags, int fd);

#endif
