/* allocator_frames.h - takes the allocator's own frames out of the heap profiles of tcmalloc and jemalloc.
 * Their stacks start deep inside the allocator, which would otherwise be shown as holding all the memory. */
#ifndef ANALYSE_READ_IMPORT_ALLOCATOR_FRAMES_H
#define ANALYSE_READ_IMPORT_ALLOCATOR_FRAMES_H

#include "analyse/model/profile.h"

/* True if the path is that of an allocator's shared library. A reader can leave those frames out at once,
 * even if the library is stripped or missing. */
bool allocator_is_library(const char *path);

/* An allocator that is linked into the program is known only by its names, so call this after
 * symbols_resolve(). It moves each amount of those profiles to the function that called the allocator. */
int allocator_frames_drop(struct profile *profile, struct error *err);

#endif
