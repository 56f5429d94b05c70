/* helper_thread.c - starts and ends the helper threads, and has the loop that each of them runs. */
#include "lib/record/helper_thread.h"

#include "lib/base/arena.h"
#include "lib/base/lock.h"
#include "lib/base/sys.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/helper_tls.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>

#define THREAD_FLAGS                                                                                       \
	(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_SETTLS | \
	 CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID)

/* Dumps and the look-up of new addresses run on stacks of their own. */
enum { STACK_BYTES = 64 << 10 };

_Atomic uint64_t helper_threads_cpu_ns;
static struct helper_thread *first;
static struct lock suspension;
static THREAD_LOCAL volatile bool is_suspending;

void helper_thread_add(struct helper_thread *helper)
{
	helper->stack = arena_take_sparse(STACK_BYTES);
	helper->thread_pointer = helper_tls_make();
	helper->next = first;
	first = helper;
	lock_expect_threads();
}

bool helper_threads_exist(void)
{
	return first;
}

unsigned helper_threads_running(void)
{
	unsigned count = 0;

	for (const struct helper_thread *helper = first; helper; helper = helper->next)
		count += helper->running_in == sys_pid();
	return count;
}

/* Returns whether the helper's signal has come. All signals stay blocked. stop() cannot queue a real-time
 * signal beyond ulimit -i, so a wait for one is never long. */
static bool wait_for_work(struct helper_thread *helper, uint64_t ns)
{
	struct timespec timeout =
		sys_timespec(helper->signal >= __SIGRTMIN && ns > NS_PER_SECOND ? NS_PER_SECOND : ns);

	if (!helper->signal) {
		SYS(futex, &helper->running_in, FUTEX_WAIT_PRIVATE, process.pid, &timeout);
		return false;
	}

	uint64_t awaited = SIGNAL_BIT(helper->signal);

	return SYS(rt_sigtimedwait, &awaited, NULL, &timeout, sizeof(awaited)) > 0;
}

static int run(void *argument)
{
	struct helper_thread *helper = argument;
	uint64_t used_ns = 0;

	SYS(prctl, PR_SET_NAME, helper->name);
	for (uint64_t wait_ns = helper->begin(); helper->running_in;) {
		bool is_signalled = wait_for_work(helper, wait_ns);
		uint64_t before_ns = used_ns;

		if (helper->running_in)
			wait_ns = helper->work(is_signalled);
		used_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
		helper_threads_cpu_ns += used_ns - before_ns;
	}
	return 0;
}

static bool start(struct helper_thread *helper)
{
	if (!helper->stack || !helper->thread_pointer)
		return false;
	helper_tls_reset(helper->thread_pointer);
	helper->running_in = sys_pid();
	return sys_clone(run, helper->stack + STACK_BYTES, THREAD_FLAGS, helper, &helper->tid,
			 helper->thread_pointer, &helper->tid) > 0;
}

void helper_threads_start(void)
{
	if (!first)
		return;

	int saved_errno = errno;
	uint64_t mask = sys_block_signals();

	for (struct helper_thread *helper = first; helper; helper = helper->next) {
		if (!start(helper)) {
			helper->running_in = 0;
			log_warning(helper->warning, "could not be started");
		}
	}
	sys_restore_signals(mask);
	errno = saved_errno;
}

static void stop(struct helper_thread *helper)
{
	int tid = helper->tid;

	if (atomic_exchange(&helper->running_in, 0) != sys_pid())
		return;
	if (helper->signal)
		SYS(tgkill, sys_pid(), tid, helper->signal);
	else
		SYS(futex, &helper->running_in, FUTEX_WAKE_PRIVATE, 1);
	while (helper->tid)
		SYS(futex, &helper->tid, FUTEX_WAIT, tid, NULL);
	sys_await_thread_exit(tid);
}

/* The child of a vfork has none, and must not take the lock. Waiting for the lock with signals blocked would
 * hold up a setuid() in another thread, which signals them all. So a handler may come here meanwhile. */
bool helper_threads_suspend(void)
{
	if (!first || process_in_vfork_child() || is_suspending)
		return false;
	is_suspending = true;
	if (!lock_take(&suspension))
		return is_suspending = false;
	for (struct helper_thread *helper = first; helper; helper = helper->next)
		stop(helper);
	return true;
}

void helper_threads_resume(void)
{
	helper_threads_start();
	lock_release(&suspension);
	is_suspending = false;
}
