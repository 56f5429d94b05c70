/* dump_lock.c - a futex. Unlike a struct lock it is waited for without limit, since a dump may take long. */
#include "lib/record/dump_lock.h"

#include "lib/base/private_fds.h"
#include "lib/base/sys.h"

#include <errno.h>
#include <linux/futex.h>

static _Atomic uint32_t is_taken;

static void run_locked(__typeof__(private_fds_run) *runner, void (*work)(void *), void *argument)
{
	static char stack[128 << 10];
	uint64_t mask = sys_block_signals();
	int saved_errno = errno;

	while (atomic_exchange(&is_taken, true))
		SYS(futex, &is_taken, FUTEX_WAIT_PRIVATE, true, NULL);
	runner(work, argument, stack + sizeof(stack));
	is_taken = false;
	SYS(futex, &is_taken, FUTEX_WAKE_PRIVATE, 1);
	errno = saved_errno;
	sys_restore_signals(mask);
}

void dump_lock_run(void (*work)(void *), void *argument)
{
	run_locked(arch_call_on_stack, work, argument);
}

void dump_lock_run_with_files(void (*work)(void *), void *argument)
{
	run_locked(private_fds_run, work, argument);
}

void dump_lock_after_fork(void)
{
	is_taken = false;
}
