/* snapshots.h - the thread behind -D, --dump-signal and --dump-every; without them there is none.
 * A timer's signal could not do its work: it would cut the host's sleeps short. */
#ifndef LIB_LIFECYCLE_SNAPSHOTS_H
#define LIB_LIFECYCLE_SNAPSHOTS_H

void snapshots_start(void);
void snapshots_after_fork(void);

/* Asks for a snapshot. Signal-safe. */
void snapshots_request(void);

#endif
