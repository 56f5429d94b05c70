/* helper_thread.c - the loop that every helper thread runs, and the hooks on unshare() and setns(). */
#include "lib/record/helper_thread.h"

#include "lib/base/sys.h"
#include "lib/process/log.h"
#include "lib/process/next.h"
#include "lib/record/threads.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>

/* This signal of glibc's must stay open: setuid() waits until every thread has taken it. */
#define SETUID_SIGNAL SIGNAL_BIT(__SIGRTMIN + 1)

THREAD_LOCAL bool helper_thread_is_being_made;
_Atomic uint64_t helper_threads_cpu_ns;
static struct helper_thread *first;

void helper_thread_add(struct helper_thread *helper)
{
	helper->next = first;
	first = helper;
}

void helper_thread_wake(struct helper_thread *helper)
{
	helper->is_woken = true;
	SYS(futex, &helper->is_woken, FUTEX_WAKE_PRIVATE, 1);
}

static void *run(void *argument)
{
	struct helper_thread *helper = argument;
	uint64_t used_ns = 0, wait_ns = helper->begin();

	helper->tid = sys_tid();
	SYS(prctl, PR_SET_NAME, helper->name);
	sys_restore_signals(~(SETUID_SIGNAL | helper->open_signals));
	for (;; wait_ns = helper->work()) {
		struct timespec timeout = sys_timespec(wait_ns);
		uint64_t before_ns = used_ns;

		used_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
		helper_threads_cpu_ns += used_ns - before_ns;
		SYS(futex, &helper->is_woken, FUTEX_WAIT_PRIVATE, false, &timeout);
		helper->is_woken = false;
		if (!helper->running_in)
			return NULL;
	}
}

static void start(struct helper_thread *helper)
{
	int saved_errno = errno;
	uint64_t mask = sys_block_signals();

	helper->running_in = sys_pid();
	helper_thread_is_being_made = true;
	if (NEXT(pthread_create)(&helper->handle, NULL, run, helper) != 0) {
		helper->running_in = 0;
		log_warning(helper->warning, "could not be started");
	}
	helper_thread_is_being_made = false;
	sys_restore_signals(mask);
	errno = saved_errno;
}

void helper_threads_start(void)
{
	for (struct helper_thread *helper = first; helper; helper = helper->next)
		if (helper->running_in != sys_pid())
			start(helper);
}

void helper_threads_after_fork(void)
{
	for (struct helper_thread *helper = first; helper; helper = helper->next)
		helper->running_in = 0;
}

/* Returns whether it was running in this process. */
static bool stop(struct helper_thread *helper)
{
	if (!atomic_compare_exchange_strong(&helper->running_in, &(int){ sys_pid() }, 0))
		return false;
	helper_thread_wake(helper);
	pthread_join(helper->handle, NULL);
	return true;
}

void helper_threads_stop(void)
{
	for (struct helper_thread *helper = first; helper; helper = helper->next)
		stop(helper);
}

/* unshare() or setns() has failed with `error`. Ends the helper threads if they may have been the cause, and
 * returns whether it did. The kernel still counts a joined thread for a moment. */
static bool stop_if_in_the_way(int error)
{
	bool has_stopped = false;

	if ((error != EINVAL && error != EUSERS) || threads_running() != 1)
		return false;
	for (struct helper_thread *helper = first; helper; helper = helper->next) {
		if (!stop(helper))
			continue;
		has_stopped = true;
		sys_await_thread_exit(helper->tid);
	}
	return has_stopped;
}

/* A thread that the kernel no longer lists shares the signal handlers for a moment more, so one retry may not
 * do. */
enum { RETRIES = 20 };

#define RETRY_ALONE(call)                                                                      \
	int saved_errno = errno, rc = (call);                                                  \
	if (rc < 0 && stop_if_in_the_way(errno)) {                                             \
		unsigned tries = 0;                                                            \
		do {                                                                           \
			sys_sleep_ns(NS_PER_MS);                                               \
			errno = saved_errno;                                                   \
			rc = (call);                                                           \
		} while (rc < 0 && (errno == EINVAL || errno == EUSERS) && ++tries < RETRIES); \
		helper_threads_start();                                                        \
	}                                                                                      \
	return rc

EXPORT int unshare(int flags)
{
	RETRY_ALONE(NEXT(unshare)(flags));
}

EXPORT int setns(int fd, int kinds)
{
	RETRY_ALONE(NEXT(setns)(fd, kinds));
}
