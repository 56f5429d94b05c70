/* dump_lock.h - lets one thread at a time write a dump, reset the records or read them all. The work runs
 * with all signals blocked, on a large stack of the library's. Signal-safe; errno is kept. */
#ifndef LIB_RECORD_DUMP_LOCK_H
#define LIB_RECORD_DUMP_LOCK_H

#include <stdbool.h>

/* Runs `work` with the lock held. */
void dump_lock_run(void (*work)(void *), void *argument);

/* Like dump_lock_run(), for work that opens files; see private_fds.h. */
void dump_lock_run_with_files(void (*work)(void *), void *argument);

/* Like the two above, but they return false at once if the lock is taken. They are for work that the library
 * does unasked, so the time of the thread that opens the files does not count as the host's, and that
 * thread has none of the host's descriptors. */
bool dump_lock_try(void (*work)(void *), void *argument);
bool dump_lock_try_with_files(void (*work)(void *), void *argument);

/* Frees the lock in the child of a fork, where its holder does not exist. */
void dump_lock_after_fork(void);

#endif
