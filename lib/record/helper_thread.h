/* helper_thread.h - the library's own threads, which exist only in the modes that need them.
 *
 * They are made by clone(), so glibc does not know of them. They thus take little memory (see helper_tls.h),
 * leave a single-threaded host's malloc() and stdio without locks, and do not keep the process alive. In turn
 * they must call nothing of libc that needs a real thread, such as malloc(). No profiler counts them among
 * the host's threads, and they take none of the host's signals. They start again in the child of a fork. */
#ifndef LIB_RECORD_HELPER_THREAD_H
#define LIB_RECORD_HELPER_THREAD_H

#include "lib/base/base.h"

struct helper_thread {
	const char *name;
	const char *warning; /* the format for when it cannot be started; one %s takes the cause */
	int signal;          /* if not 0, it is taken by this thread and makes work() due at once */

	/* Both run on the thread, and return the nanoseconds until work() is due. */
	uint64_t (*begin)(void);
	uint64_t (*work)(bool is_signalled);

	/* helper_thread.c sets the rest. */
	struct helper_thread *next;
	char *stack;
	uintptr_t thread_pointer;
	_Atomic int tid; /* the kernel clears it when the thread ends */
	/* The pid of the process in which it runs, or 0. A flag would not do, since the child of a raw
	 * clone() lacks the thread and runs no fork handler. */
	_Atomic int running_in;
};

/* The CPU time that helper threads have used, for the time profiler to take off the process's. */
extern HIDDEN _Atomic uint64_t helper_threads_cpu_ns;

/* Asks for the thread, at the start and before helper_threads_start(). `helper` is kept. */
void helper_thread_add(struct helper_thread *helper);

/* Whether any has been asked for. This and the next three are signal-safe, and keep errno. */
bool helper_threads_exist(void);

/* How many of them are running in this process. */
unsigned helper_threads_running(void);

/* Starts them, at the start and in the child of a fork. */
void helper_threads_start(void);

/* Ends them, and waits until the kernel no longer counts them. Returns whether there were any; if so,
 * helper_threads_resume() must follow. */
bool helper_threads_suspend(void);
void helper_threads_resume(void);

/* Enables the hooks of helper_hooks.c, after those of the profilers. */
void helper_hooks_start(void);

#endif
