/* waits.h - the calls that wait under a mask of their own. Signal-safe. */
#ifndef LIB_SIGNALS_WAITS_H
#define LIB_SIGNALS_WAITS_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* If the signal has ended such a wait, stores the wait's mask: the context has only the one from before it.
 */
bool waits_interrupted(const ucontext_t *context, uint64_t *mask);

#endif
