/* preload.h - puts the library into LD_PRELOAD. */
#ifndef LIB_LAUNCHER_PRELOAD_H
#define LIB_LAUNCHER_PRELOAD_H

#include "lib/base/text.h"

/* The library is ../lib/libipp.so from this program's real place, in a build and once installed.
 * Returns 0, or -1 with a message in `error`. */
int preload_library(struct text *error);

#endif
