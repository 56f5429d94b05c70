/* libraries.h - the names of the files that can be preloaded; see lib/loader/exports.h. Signal-safe. */
#ifndef LIB_OPTIONS_LIBRARIES_H
#define LIB_OPTIONS_LIBRARIES_H

#include "lib/base/base.h"

#define LIBRARIES_WHOLE "libipp.so"
#define LIBRARIES_FOLDER "ipp/" /* beside that one; it has the others */
#define LIBRARIES_CORE "libipp-core.so"
#define LIBRARIES_GROUP_FORMAT "libipp-%s.so"

/* Whether the `length` bytes of an entry of LD_PRELOAD name one of those. */
bool libraries_include(const char *entry, size_t length);

/* Whether a value of LD_PRELOAD has any of those. Each brings the library's code with it. */
bool libraries_are_in(const char *list);

#endif
