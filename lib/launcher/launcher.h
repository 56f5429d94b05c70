/* launcher.h - what main.c of the ipp command calls in events.c and preload.c. */
#ifndef LIB_LAUNCHER_LAUNCHER_H
#define LIB_LAUNCHER_LAUNCHER_H

#include "lib/options/options.h"

/* Prints the events that work here. */
void launcher_list_events(void);

/* Tries the events of -e. Returns 0, or an exit status with a message in `error`: 2 for wrong usage, and 1
 * for an event that cannot work here. */
int launcher_check_events(const struct options *options, struct text *error);

/* Puts the libraries that these options need into LD_PRELOAD. They are in ../lib/ipp from the folder that
 * really holds this program, both in a build and once installed. Returns 0, or -1 with a message in `error`.
 */
int launcher_preload(const struct options *options, struct text *error);

#endif
