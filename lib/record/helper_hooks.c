/* helper_hooks.c - makes the helper threads give way where the host would notice them. */
#include "lib/base/sys.h"
#include "lib/loader/exports.h"
#include "lib/process/next.h"
#include "lib/record/helper_thread.h"
#include "lib/record/threads.h"
#include "lib/signals/masks.h"
#include "lib/signals/signals.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>

enum { RETRIES = 20 }; /* see call_alone() */

/* None of the functions here has more than three arguments, and all of them are integers or pointers. */
typedef long function(long, long, long);

/* -fd hooks these four too, so they go on to wherever their exports led before. */
static void *next_syscall;
static __typeof__(fopen) *next_fopen, *next_fopen64;
static __typeof__(signalfd) *next_signalfd;

static THREAD_LOCAL bool has_forked;

/* Whether errno is one that unshare() and setns() give when the process has several threads. */
static bool may_need_single_thread(long rc)
{
	return (int)rc < 0 && (errno == EINVAL || errno == EUSERS);
}

/* Makes a call that may demand a single thread, and repeats it without the helper threads if it fails. A
 * thread that the kernel no longer lists shares the signal handlers for a moment more, so one retry may not
 * do. */
static long call_alone(function *call, long a, long b, long c)
{
	int saved_errno = errno;
	long rc = call(a, b, c);

	if (!may_need_single_thread(rc) || threads_running() != 1 || !helper_threads_suspend())
		return rc;
	for (unsigned tries = 0; may_need_single_thread(rc) && tries < RETRIES; tries++) {
		sys_sleep_ns(NS_PER_MS);
		errno = saved_errno;
		rc = call(a, b, c);
	}
	helper_threads_resume();
	return rc;
}

/* glibc changes the user and the groups in each thread that it knows of. The helper threads must not keep
 * what the host has given up, so they are replaced by new ones, which inherit the caller's. seteuid() and
 * setegid() give up nothing for good. */
static long call_for_all_threads(function *call, long a, long b, long c)
{
	long rc = call(a, b, c);

	if ((int)rc == 0 && helper_threads_suspend())
		helper_threads_resume();
	return rc;
}

// clang-format off
#define HOOKS(X) \
	X(unshare, call_alone) X(setns, call_alone) \
	X(setuid, call_for_all_threads) X(setreuid, call_for_all_threads) \
	X(setresuid, call_for_all_threads) X(setgid, call_for_all_threads) \
	X(setregid, call_for_all_threads) X(setresgid, call_for_all_threads) \
	X(setgroups, call_for_all_threads) X(initgroups, call_for_all_threads)
// clang-format on

#define DEFINE_HOOK(name, manner)                          \
	static long hook_##name(long a, long b, long c)    \
	{                                                  \
		return manner(NEXT_NAMED(#name), a, b, c); \
	}                                                  \
	HOOK_WITH(helpers, name, hook_##name);

HOOKS(DEFINE_HOOK)

static long syscall_alone(long number, long a, long b)
{
	return call_alone(NEXT_NAMED("syscall"), number, a, b);
}

static USED void *before_syscall(struct forwarded_call *call)
{
	int number = (int)call->arguments[0];

	return number == SYS_unshare || number == SYS_setns ? (void *)syscall_alone : next_syscall;
}
ARCH_FORWARDER(helpers_hook_syscall, before_syscall);
HOOK_WITH(helpers, syscall, helpers_hook_syscall);

/* From 3.12 on, Python reads the number of threads from /proc/self/stat after each fork(), and warns if there
 * is more than one. So the helper threads are away while that file is read into the stream's buffer. */
static FILE *open_stream(__typeof__(fopen) *next, const char *path, const char *mode)
{
	FILE *stream = next(path, mode);

	if (!has_forked || !stream || *mode != 'r' || strcmp(path, "/proc/self/stat") != 0)
		return stream;
	has_forked = false;
	if (threads_running() == 1 && helper_threads_suspend()) {
		ungetc(getc(stream), stream);
		helper_threads_resume();
	}
	return stream;
}

static FILE *hook_fopen(const char *path, const char *mode)
{
	return open_stream(next_fopen, path, mode);
}
HOOK(helpers, fopen);

static FILE *hook_fopen64(const char *path, const char *mode)
{
	return open_stream(next_fopen64, path, mode);
}
HOOK(helpers, fopen64);

/* A descriptor that is asked for all signals would take that of --dump-signal from its thread. */
static int hook_signalfd(int fd, const sigset_t *mask, int flags)
{
	const sigset_t *volatile given = mask; /* glibc declares it nonnull, which would remove the test */
	sigset_t wanted = { 0 };

	if (!given || !signals_reserved())
		return next_signalfd(fd, given, flags);
	masks_put(&wanted, masks_get(given) & ~signals_reserved());
	return next_signalfd(fd, &wanted, flags);
}
HOOK(helpers, signalfd);

static void note_fork(void)
{
	has_forked = true;
}

void helper_hooks_start(void)
{
	if (!helper_threads_exist())
		return;
	next_syscall = exports_target("syscall");
	next_fopen = exports_target("fopen");
	next_fopen64 = exports_target("fopen64");
	next_signalfd = exports_target("signalfd");
	pthread_atfork(NULL, note_fork, NULL);
	exports_enable("helpers", NULL);
}
