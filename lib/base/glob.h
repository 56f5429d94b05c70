/* glob.h - matches names against wildcards. fnmatch() may allocate. Signal-safe. */
#ifndef LIB_BASE_GLOB_H
#define LIB_BASE_GLOB_H

#include <stdbool.h>

/* As in a shell: *, ?, [set], [!set] and a backslash. */
bool glob_matches(const char *pattern, const char *name);

#endif
