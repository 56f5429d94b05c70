/* dump_lock.h - lets one thread at a time write a dump, reset the records or read them all. Signal-safe.
 * The holder has blocked all signals and runs on a large stack of the library's, and errno is kept. */
#ifndef LIB_RECORD_DUMP_LOCK_H
#define LIB_RECORD_DUMP_LOCK_H

/* Runs `work` with the lock held. */
void dump_lock_run(void (*work)(void *), void *argument);

/* The same for work that opens files; see private_fds.h. */
void dump_lock_run_with_files(void (*work)(void *), void *argument);

/* Frees the lock in the child of a fork, where its holder does not exist. */
void dump_lock_after_fork(void);

#endif
