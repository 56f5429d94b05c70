/* events.h - what the launcher finds out about perf events before the program starts. */
#ifndef LIB_LAUNCHER_EVENTS_H
#define LIB_LAUNCHER_EVENTS_H

#include "lib/options/options.h"

/* Prints the events that work here. */
void events_list(void);

/* Returns 0, or an exit status with a message in `error`: 2 for wrong usage, 1 for what cannot work here. */
int events_check(const struct options *options, struct text *error);

#endif
