#include "lib/modes/sampling/sampler_thread.h"

#include "lib/base/fault_guard.h"
#include "lib/base/sys.h"
#include "lib/modes/heap/heap.h"
#include "lib/modes/time/cpu.h"
#include "lib/process/log.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/record/helper_thread.h"
#include "lib/record/threads.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

#define FROZEN_NS (5 * NS_PER_MS)

enum { MAX_DUTIES = 2, CLOSE_AFTER_UNSHARING = 2, LEAVING_TRIES = 1000 };

static struct {
	sampler_thread_duty *run;
	uint64_t due_ns;
} duties[MAX_DUTIES];
static unsigned duty_count;
static _Atomic uint32_t must_stop;
static _Atomic int running_in; /* a pid, as a fork leaves the thread behind */
static bool has_own_files;
static pthread_t thread;
static int tid;

void sampler_thread_add(sampler_thread_duty *duty)
{
	if (!duty_count || duties[duty_count - 1].run != duty)
		duties[duty_count++].run = duty;
}

bool sampler_thread_has_own_files(void)
{
	return has_own_files;
}

/* A copy that stayed open would keep the host's pipes from ending. */
static bool leave_hosts_files(void)
{
	static char status[2048];

	if (SYS(close_range, 0, ~0U, CLOSE_AFTER_UNSHARING) == 0)
		return true;
	if (SYS(unshare, CLONE_FILES) < 0)
		return false;
	SYS(close, 0); /* so that there is a free number */
	sys_read_file("/proc/thread-self/status", status, sizeof(status));

	const char *field = strstr(status, "\nFDSize:");

	for (long fd = field ? strtol(strchr(field, ':') + 1, NULL, 10) : 1 << 20; fd--;)
		SYS(close, fd);
	return true;
}

/* Returns the time until the next duty is due. */
static uint64_t do_duties(void)
{
	uint64_t now = process_age_ns(), next = UINT64_MAX;

	if (recorder_holds & HOLD_FROZEN)
		return FROZEN_NS;
	uint64_t mask = fault_guard_open();

	for (unsigned i = 0; i < duty_count; i++) {
		if (duties[i].due_ns <= now)
			duties[i].due_ns = now + duties[i].run();
		next = duties[i].due_ns < next ? duties[i].due_ns : next;
	}
	fault_guard_close(mask);
	return next - now;
}

static void *watch(void *unused)
{
	uint64_t used_ns = 0;

	tid = sys_tid();
	SYS(prctl, PR_SET_NAME, "ipp-watcher");
	has_own_files = leave_hosts_files();
	sys_restore_signals(~SERVANT_SETUID_SIGNAL);
	while (!must_stop) {
		struct timespec timeout = sys_timespec(do_duties());
		uint64_t before = used_ns;

		used_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
		cpu_overlook(used_ns - before);
		SYS(futex, &must_stop, FUTEX_WAIT_PRIVATE, false, &timeout);
	}
	return unused;
}

void sampler_thread_start(void)
{
	if (!duty_count || running_in == process.pid)
		return;
	must_stop = false;
	for (unsigned i = 0; i < duty_count; i++)
		duties[i].due_ns = 0;
	running_in = servant_start(&thread, watch) ? process.pid : 0;
	if (!running_in)
		log_warning("waits and some events are [unsampled]: the thread that watches could not be "
			    "started");
}

void sampler_thread_stop(void)
{
	if (running_in && atomic_exchange(&running_in, 0) == sys_pid()) {
		must_stop = true;
		SYS(futex, &must_stop, FUTEX_WAKE_PRIVATE, 1);
		pthread_join(thread, NULL);
	}
}

/* After a call that demands a single thread has failed: returns whether the watcher may have been the cause,
 * and has left. A joined thread still counts for a moment. */
static bool steps_aside(int error)
{
	if ((error != EINVAL && error != EUSERS) || running_in != sys_pid() || threads_running() != 1)
		return false;
	heap_overlook(true);
	sampler_thread_stop();
	heap_overlook(false);
	for (unsigned i = 0; i < LEAVING_TRIES && SYS(tgkill, sys_pid(), tid, 0) == 0; i++)
		sys_sleep_ns(NS_PER_MS);
	return true;
}

EXPORT int unshare(int flags)
{
	int saved_errno = errno, rc = NEXT(unshare)(flags);

	if (rc < 0 && steps_aside(errno)) {
		errno = saved_errno;
		rc = NEXT(unshare)(flags);
		sampler_thread_start();
	}
	return rc;
}

EXPORT int setns(int fd, int kinds)
{
	int saved_errno = errno, rc = NEXT(setns)(fd, kinds);

	if (rc < 0 && steps_aside(errno)) {
		errno = saved_errno;
		rc = NEXT(setns)(fd, kinds);
		sampler_thread_start();
	}
	return rc;
}
