/* private_fds.c - runs a function in a thread that is cloned without CLONE_FILES. */
#include "lib/base/private_fds.h"

#include "lib/base/arch.h"
#include "lib/base/lock.h"
#include "lib/base/sys.h"

#include <errno.h>
#include <sched.h>

#define THREAD_WITHOUT_FILES \
	(CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_VFORK)

THREAD_LOCAL bool private_fds_are_own;

struct call {
	void (*work)(void *);
	void *argument;
};

static int run(void *argument)
{
	const struct call *call = argument;

	call->work(call->argument);
	return 0;
}

/* Returns the id of the thread that did the work and may still be ending, or -1 if the caller did it. */
static int run_on_stack(void (*work)(void *), void *argument, void *top)
{
	int saved_errno = errno;
	int tid = *single_threaded || private_fds_are_own || sys_thread_count() == 1
			  ? -1
			  : sys_clone(run, top, THREAD_WITHOUT_FILES, &(struct call){ work, argument });

	if (tid < 0)
		arch_call_on_stack(work, argument, top);
	errno = saved_errno;
	return tid;
}

void private_fds_run(void (*work)(void *), void *argument, void *top)
{
	int tid = run_on_stack(work, argument, top);

	if (tid > 0)
		sys_await_thread_exit(tid); /* the host may count its threads next */
}

void private_fds_run_small(void (*work)(void *), void *argument)
{
	_Alignas(16) char stack[3 << 10];
	uint64_t mask = sys_block_signals();

	run_on_stack(work, argument, stack + sizeof(stack));
	sys_restore_signals(mask);
}
