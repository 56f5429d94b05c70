/* snapshots.h - the thread behind -D, --dump-signal and --dump-every; without them there is none.
 * A timer's signal could not do its work: it would cut the host's sleeps short. */
#ifndef LIB_LIFECYCLE_SNAPSHOTS_H
#define LIB_LIFECYCLE_SNAPSHOTS_H

void snapshots_start(void);
void snapshots_after_fork(void);

/* Ends the thread, which must not keep the process alive once the host's threads have ended. */
void snapshots_stop(void);

/* Asks for a snapshot. Signal-safe. */
void snapshots_request(void);

#endif
