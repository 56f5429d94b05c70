/* dump_lock.c - a futex. Unlike a struct lock it is waited for without limit, since a dump may take long. */
#include "lib/record/dump_lock.h"

#include "lib/base/fault_guard.h"
#include "lib/base/private_fds.h"
#include "lib/base/sys.h"
#include "lib/record/helper_thread.h"

#include <errno.h>
#include <linux/futex.h>

struct call {
	void (*work)(void *);
	void *argument;
	bool waits;
	int tid; /* of the caller */
};

static _Atomic uint32_t is_taken;

/* The caller may be a signal handler. Once its thread has left the alternate stack, the kernel would put the
 * frame of a guarded fault there, over that handler's own. */
static void run_on_own_stack(void *argument)
{
	const struct call *call = argument;
	const bool had_mask = fault_guard_mask_is_set;
	stack_t alternate = { .ss_flags = SS_DISABLE };

	SYS(sigaltstack, &(stack_t){ .ss_flags = SS_DISABLE }, &alternate);
	fault_guard_mask_is_set = false;
	call->work(call->argument);
	fault_guard_mask_is_set = had_mask;
	SYS(sigaltstack, &alternate, NULL);
	if (!call->waits && sys_tid() != call->tid)
		helper_threads_cpu_ns += sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static bool run_locked(__typeof__(private_fds_run) *runner, struct call call)
{
	static char stack[128 << 10];
	uint64_t mask = sys_block_signals();
	int saved_errno = errno;
	bool is_busy;

	while ((is_busy = atomic_exchange(&is_taken, true)) && call.waits)
		SYS(futex, &is_taken, FUTEX_WAIT_PRIVATE, true, NULL);
	if (!is_busy) {
		call.tid = call.waits ? 0 : sys_tid();
		runner(run_on_own_stack, &call, stack + sizeof(stack));
		is_taken = false;
		SYS(futex, &is_taken, FUTEX_WAKE_PRIVATE, 1);
	}
	errno = saved_errno;
	sys_restore_signals(mask);
	return !is_busy;
}

void dump_lock_run(void (*work)(void *), void *argument)
{
	run_locked(arch_call_on_stack, (struct call){ work, argument, .waits = true });
}

void dump_lock_run_with_files(void (*work)(void *), void *argument)
{
	run_locked(private_fds_run, (struct call){ work, argument, .waits = true });
}

bool dump_lock_try(void (*work)(void *), void *argument)
{
	return run_locked(arch_call_on_stack, (struct call){ work, argument, .waits = false });
}

bool dump_lock_try_with_files(void (*work)(void *), void *argument)
{
	return run_locked(private_fds_run_empty, (struct call){ work, argument, .waits = false });
}

void dump_lock_after_fork(void)
{
	is_taken = false;
}
