/* glob.h - matches names against wildcards, in place of fnmatch(), which may allocate. Signal-safe. */
#ifndef LIB_BASE_GLOB_H
#define LIB_BASE_GLOB_H

#include <stdbool.h>

/* `pattern` is as in a shell: it may have *, ?, [set], [!set] and a backslash. */
bool glob_matches(const char *pattern, const char *name);

#endif
