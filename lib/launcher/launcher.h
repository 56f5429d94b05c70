/* launcher.h - what main.c of the ipp command calls in events.c and preload.c. */
#ifndef LIB_LAUNCHER_LAUNCHER_H
#define LIB_LAUNCHER_LAUNCHER_H

#include "lib/options/options.h"

/* Prints the events that work here. */
void launcher_list_events(void);

/* Returns 0, or an exit status with a message in `error`: 2 for wrong usage, 1 for what cannot work here. */
int launcher_check_events(const struct options *options, struct text *error);

/* The library is ../lib/libipp.so from this program's real place, in a build and once installed.
 * Returns 0, or -1 with a message in `error`. */
int launcher_preload(struct text *error);

#endif
