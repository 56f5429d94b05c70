/* count_slots.h - points the slots of the functions that --count names at stubs, in every object. */
#ifndef LIB_MODES_CALLS_COUNT_SLOTS_H
#define LIB_MODES_CALLS_COUNT_SLOTS_H

#include <stdbool.h>

/* Patches what is loaded, and from then on what the loader announces. Not signal-safe. */
void count_slots_start(void);

/* From the _init() of an object that has just been relocated. */
void count_slots_announce(void);

/* Patches objects that came unannounced. Returns false if one is still being loaded. Not signal-safe. */
bool count_slots_catch_up(void);

/* Warns of patterns that matched nothing, and of the calls that are known to go unseen. */
void count_slots_review(void);

#endif
