/* helper_thread.h - the library's own threads, which exist only in the modes that need them.
 *
 * No profiler counts them among the host's threads, and they take none of the host's signals. They start
 * again in the child of a fork, stop for the duration of an unshare() or setns() that demands a single
 * thread, and end with the host's last thread. */
#ifndef LIB_RECORD_HELPER_THREAD_H
#define LIB_RECORD_HELPER_THREAD_H

#include "lib/base/base.h"

#include <pthread.h>

struct helper_thread {
	const char *name;
	const char *warning;   /* the format for when it cannot be started; one %s takes the cause */
	uint64_t open_signals; /* all others stay blocked */

	/* Both run on the thread, and return the nanoseconds until work() is due. */
	uint64_t (*begin)(void);
	uint64_t (*work)(void);

	/* helper_thread.c sets the rest. */
	struct helper_thread *next;
	pthread_t handle;
	int tid;
	/* The pid of the process in which it runs, or 0. A flag would not do, since the child of a raw
	 * clone() lacks the thread and runs no fork handler. */
	_Atomic int running_in;
	_Atomic uint32_t is_woken;
};

/* True while the calling thread creates a helper thread: what libc allocates then is not the host's. */
extern HIDDEN THREAD_LOCAL bool helper_thread_is_being_made;

/* The CPU time that helper threads have used, for the time profiler to take off the process's. */
extern HIDDEN _Atomic uint64_t helper_threads_cpu_ns;

/* Asks for the thread, before the first helper_threads_start(). `helper` is kept. */
void helper_thread_add(struct helper_thread *helper);

/* Starts the helper threads that are not running. It allocates, and keeps errno. */
void helper_threads_start(void);

/* Notes that the child of a fork has no helper threads yet. */
void helper_threads_after_fork(void);

/* Ends the helper threads and waits for that, so that they do not keep the process alive. */
void helper_threads_stop(void);

/* Makes work() due at once. Signal-safe. */
void helper_thread_wake(struct helper_thread *helper);

#endif
