/* private_fds.c - runs a function in a thread that has its own table of descriptors. */
#include "lib/base/private_fds.h"

#include "lib/base/arch.h"
#include "lib/base/lock.h"
#include "lib/base/sys.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>

#define THREAD_WITHOUT_FILES \
	(CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_VFORK)

enum { CLOSE_AFTER_UNSHARING = 2 };

THREAD_LOCAL bool private_fds_are_own;

struct call {
	void (*work)(void *);
	void *argument;
	bool wants_empty_table, shares_table;
};

/* For kernels without close_range(). FDSize is in the first lines of the status file, and
 * `assumed_size` stands in for it without /proc. */
static void close_one_by_one(long assumed_size)
{
	char status[512] = "";

	SYS(close, 0); /* so that there is a free number for the status file */
	sys_read_file("/proc/thread-self/status", status, sizeof(status));

	const char *field = strstr(status, "\nFDSize:");

	for (long fd = field ? strtol(strchr(field, ':') + 1, NULL, 10) : assumed_size; fd--;)
		SYS(close, fd);
}

bool private_fds_unshare(void)
{
	if (SYS(close_range, 0, ~0U, CLOSE_AFTER_UNSHARING) == 0)
		return true;
	if (SYS(unshare, CLONE_FILES) < 0)
		return false;
	close_one_by_one(1 << 20);
	return true;
}

static int run(void *argument)
{
	const struct call *call = argument;

	if (call->shares_table)
		private_fds_unshare();
	else if (call->wants_empty_table)
		close_one_by_one(FD_SETSIZE);
	call->work(call->argument);
	return 0;
}

/* clone() copies the whole table, and long before the new thread runs. close_range() copies only the first 64
 * descriptors, and closes them at once. */
static int start_thread(struct call *call, void *top)
{
	call->shares_table = call->wants_empty_table && SYS(close_range, ~0U, ~0U, 0) == 0;
	return sys_clone(run, top, THREAD_WITHOUT_FILES | (call->shares_table ? CLONE_FILES : 0), call);
}

/* Returns the id of the thread that did the work and may still be ending, or -1 if the caller did it. */
static int run_on_stack(struct call *call, void *top)
{
	int saved_errno = errno;
	int tid = *single_threaded || private_fds_are_own || sys_thread_count() == 1
			  ? -1
			  : start_thread(call, top);

	if (tid < 0)
		arch_call_on_stack(call->work, call->argument, top);
	errno = saved_errno;
	return tid;
}

static void run_and_await_exit(struct call *call, void *top)
{
	int tid = run_on_stack(call, top);

	if (tid > 0)
		sys_await_thread_exit(tid); /* the host may count its threads next */
}

void private_fds_run(void (*work)(void *), void *argument, void *top)
{
	run_and_await_exit(&(struct call){ work, argument, .wants_empty_table = false }, top);
}

void private_fds_run_empty(void (*work)(void *), void *argument, void *top)
{
	run_and_await_exit(&(struct call){ work, argument, .wants_empty_table = true }, top);
}

void private_fds_run_small(void (*work)(void *), void *argument)
{
	_Alignas(16) char stack[3 << 10];
	uint64_t mask = sys_block_signals();

	run_on_stack(&(struct call){ work, argument, .wants_empty_table = false }, stack + sizeof(stack));
	sys_restore_signals(mask);
}
