/* growth.h - watches the resident size: takes readings as often as their cost allows, and asks for
 * checkpoints and snapshots as it grows. Signal-safe. */
#ifndef LIB_MODES_PULSE_GROWTH_H
#define LIB_MODES_PULSE_GROWTH_H

#include "lib/base/base.h"

/* Called at the start, and in the child of a fork. */
void growth_start(void);

/* Called at each pulse of any thread. With `may_dump`, it returns whether --dump-on-growth wants a snapshot.
 */
bool growth_watch(uint64_t age_ns, bool may_dump);

#endif
