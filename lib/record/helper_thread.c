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

enum { RETRIES = 20 }; /* see call_alone() */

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

/* Whether errno is one that unshare() and setns() give when the process has several threads. */
static bool may_need_single_thread(void)
{
	return errno == EINVAL || errno == EUSERS;
}

/* unshare() or setns() has just failed. Ends the helper threads if they may have been the cause, and returns
 * whether it did. The kernel still counts a joined thread for a moment. */
static bool stop_helpers_in_the_way(void)
{
	bool has_stopped = false;

	if (!may_need_single_thread() || threads_running() != 1)
		return false;
	for (struct helper_thread *helper = first; helper; helper = helper->next) {
		if (!stop(helper))
			continue;
		has_stopped = true;
		sys_await_thread_exit(helper->tid);
	}
	return has_stopped;
}

/* Makes a call that may demand a single thread, and repeats it without the helper threads if it fails. A
 * thread that the kernel no longer lists shares the signal handlers for a moment more, so one retry may not
 * do. */
static int call_alone(int (*call)(int, int), int first_argument, int second_argument)
{
	int saved_errno = errno, rc = call(first_argument, second_argument);

	if (rc >= 0 || !stop_helpers_in_the_way())
		return rc;
	for (unsigned tries = 0; rc < 0 && may_need_single_thread() && tries < RETRIES; tries++) {
		sys_sleep_ns(NS_PER_MS);
		errno = saved_errno;
		rc = call(first_argument, second_argument);
	}
	helper_threads_start();
	return rc;
}

static int call_unshare(int flags, int unused)
{
	(void)unused;
	return NEXT(unshare)(flags);
}

EXPORT int unshare(int flags)
{
	return call_alone(call_unshare, flags, 0);
}

EXPORT int setns(int fd, int kinds)
{
	return call_alone(NEXT(setns), fd, kinds);
}
