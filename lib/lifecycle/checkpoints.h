/* checkpoints.h - keeps a recent dump on disk, for a process that ends without writing one. No thread does
 * that: a signal handler or a hook writes it when it is due. Signal-safe; errno is kept. */
#ifndef LIB_LIFECYCLE_CHECKPOINTS_H
#define LIB_LIFECYCLE_CHECKPOINTS_H

#include "lib/base/base.h"

/* An age of the process, as process_age_ns() gives it. */
extern HIDDEN _Atomic uint64_t checkpoints_due_ns;

/* Called at the start, and in the child of a fork. */
void checkpoints_start(void);

INLINE bool checkpoints_are_due(uint64_t age_ns)
{
	return age_ns >= load_relaxed(&checkpoints_due_ns);
}

/* Writes one if it is due, unless the calling thread is inside a hook or another dump is being written. */
void checkpoints_poll(void);

/* Makes the next one due as soon as its cost allows, because the process has grown. If `is_urgent`, the cost
 * does not count. */
void checkpoints_hasten(bool is_urgent);

#endif
