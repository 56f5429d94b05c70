/* versions.h - keeps exports from taking the calls that ask for a version which libc does not have.
 *
 * A library with a version script may have a function such as kill@MC_1. The loader passes over libc's kill
 * for such a call, but accepts an export, which has no version and may lead to libc. Not signal-safe. */
#ifndef LIB_LOADER_VERSIONS_H
#define LIB_LOADER_VERSIONS_H

#include "lib/loader/slots.h"

/* Binds such calls in new objects as the loader would without the library. */
void versions_rebind(enum slots_occasion occasion);

#endif
