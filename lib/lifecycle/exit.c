/* exit.c - writes the last dump however the process ends: by exit(), _exit(), abort() or a signal. */
#include "lib/base/lock.h"
#include "lib/base/sys.h"
#include "lib/dump/dump.h"
#include "lib/dump/stall.h"
#include "lib/lifecycle/lifecycle.h"
#include "lib/loader/deep_plugins.h"
#include "lib/loader/exports.h"
#include "lib/options/values.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/record/dump_lock.h"
#include "lib/record/threads.h"
#include "lib/signals/signals.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum stage { RUNNING, EXITING, EXITED, DYING };

enum { PARKING_SIGNAL = __SIGRTMIN + 1 };

static _Atomic enum stage stage;
static bool handlers_are_last;
static _Atomic bool is_ending; /* a thread is about to stop the others and end the process */
static _Atomic unsigned execs; /* between exit_hold_off() and exit_allow() */
static THREAD_LOCAL unsigned own_execs;
static THREAD_LOCAL bool is_the_ender;

static _Noreturn void park(void)
{
	sys_block_signals();
	for (;;)
		sys_sleep_ns(NS_PER_SECOND);
}

void exit_hold_off(void)
{
	own_execs++;
	execs++;
	if (is_ending && !is_the_ender) {
		execs--;
		park();
	}
}

void exit_allow(void)
{
	execs--;
	own_execs--;
}

/* Keeps other threads from starting an exec. Returns whether one has started already. */
static bool exec_is_under_way(void)
{
	is_ending = is_the_ender = true;
	return execs > own_execs;
}

static void park_by_signal(int sig, siginfo_t *info, void *context)
{
	(void)sig, (void)info;
	if (stage == DYING)
		PROFILERS_CALL(thread_stops, context);
	park();
}

/* Stops the other threads for the last dump. The dump delays the end of the process, and destructors may have
 * run, so those threads could otherwise touch destroyed objects. This uses one of glibc's internal signals,
 * which no host can block or wait for. */
static void park_other_threads(void *unused)
{
	const struct {
		void (*handler)(int, siginfo_t *, void *);
		unsigned long flags;
		void (*restorer)(void);
		uint64_t mask;
	} action = { park_by_signal, SA_SIGINFO | SA_ONSTACK | KERNEL_SA_RESTORER, park, UINT64_MAX };

	(void)unused;
	recorder_freeze();
	if (SYS(rt_sigaction, PARKING_SIGNAL, &action, NULL, sizeof(action.mask)) < 0)
		return;
	FOR_EACH_THREAD(thread) {
		if (thread != threads_self && thread->tid)
			SYS(tgkill, process.pid, thread->tid, PARKING_SIGNAL);
	}
}

static void write_last_dump(const char *end, int status, bool parks_others)
{
	if (!process.profiled) {
		dump_notice();
		return;
	}
	/* Another thread's exec either fails or ends this thread. */
	for (unsigned rounds = 0; parks_others && exec_is_under_way();)
		parks_others = lock_backoff(&rounds);
	if (parks_others && !*single_threaded)
		dump_lock_run(park_other_threads, NULL);
	dump_write(&(struct dump_request){ .kind = DUMP_LAST,
					   .end = end,
					   .exit_status = (uint8_t)status,
					   .parks_threads = parks_others });
}

/* Waits if one of `signals` is about to end the process. Without the library, such a signal ends it the
 * moment it is sent. With the library, the handler must first run on some thread, and the caller must not go
 * on meanwhile. */
static void wait_for_handler(uint64_t signals, unsigned milliseconds)
{
	while (!*single_threaded && (signals & signals_deadly()) && milliseconds--)
		sys_sleep_ns(NS_PER_MS);
}

/* `rc` is the result of a call that has sent `sig` to `pid`, which is as for kill(). */
static int after_sending(int rc, pid_t pid, int sig)
{
	if (rc == 0 && sig > 0 && process.profiled &&
	    (pid == process.pid || pid == 0 || pid == -SYS(getpgid, 0)) && !process_in_vfork_child())
		wait_for_handler(SIGNAL_BIT(sig) & ~masks_view(sys_signal_mask(SIG_BLOCK, 0)), 3000);
	return rc;
}

static int hook_kill(pid_t pid, int sig)
{
	return after_sending(NEXT(kill)(pid, sig), pid, sig);
}
HOOK(core, kill);

static int hook_killpg(pid_t group, int sig)
{
	return after_sending(NEXT(killpg)(group, sig), -group, sig);
}
HOOK(core, killpg);

static int hook_sigqueue(pid_t pid, int sig, const union sigval value)
{
	return after_sending(NEXT(sigqueue)(pid, sig, value), pid, sig);
}
HOOK(core, sigqueue);

static bool should_dump(void)
{
	return (process.profiled || process.launched) && !process_in_vfork_child();
}

/* Writes the last dump, or waits for the thread that is writing it. With `is_end`, the caller ends the
 * process next, so signals stay blocked and other threads stay stopped. */
static void dump_at_exit(const char *end, int status, bool is_end)
{
	if (!should_dump())
		return;

	uint64_t mask = sys_block_signals(), pending = sys_pending_signals();
	enum stage seen = RUNNING;

	sys_restore_signals(mask);
	wait_for_handler(pending, 50);
	sys_block_signals();
	if (atomic_compare_exchange_strong(&stage, &seen, EXITING)) {
		write_last_dump(end, status, is_end);
		/* Without the dump the process would have ended already, so signals that came meanwhile must
		 * not change how it ends. */
		while (sys_discard_signal(~mask))
			continue;
		stage = EXITED;
	}
	if (seen == DYING)
		park();
	while (stage == EXITING)
		sys_sleep_ns(NS_PER_MS);
	if (!is_end)
		sys_restore_signals(mask);
}

/* This handler registers itself again, so that a second thread that calls exit() meanwhile also runs it, and
 * waits for the dump. */
static void at_exit(int status, void *unused)
{
	if (stage == EXITED || !should_dump())
		return;
	on_exit(at_exit, unused);
	deep_plugins_rebind(SLOTS_AFTERWARDS); /* for its warnings */

	/* fcloseall() does the same flush that exit() would do next. Doing it first means that the host's
	 * output does not wait for the dump, that the closing line does not land in the middle of that
	 * output, and that nothing is left to do that needs a stopped thread's locks. */
	fcloseall();
	dump_at_exit("exit", status, handlers_are_last);
	if (handlers_are_last)
		NEXT(_exit)(status);
}

static void at_quick(void)
{
	dump_at_exit("exit", 0, handlers_are_last);
}

/* Exit handlers run in reverse order. These are registered first, so they run after the host's handlers and
 * destructors. */
void exit_start(bool is_first)
{
	handlers_are_last = is_first;
	for (int spare = 0; spare < 2; spare++)
		on_exit(at_exit, NULL);
	at_quick_exit(at_quick);
}

void exit_after_fork(void)
{
	stage = RUNNING;
	is_ending = false;
	execs = own_execs;
}

static void hook__exit(int status)
{
	dump_at_exit("exit", status, true);
	NEXT(_exit)(status);
	__builtin_unreachable();
}
HOOK_WITH(core, _exit, hook__exit);
HOOK_WITH(core, _Exit, hook__exit);

void exit_early(const char *end)
{
	dump_at_exit(end, 0, false);
}

void exit_prepare(const char *end)
{
	if (process.profiled && stage == RUNNING && !process_in_vfork_child())
		dump_write(&(struct dump_request){ .kind = DUMP_PROVISIONAL, .end = end });
}

/* If SIGABRT is ignored, abort() resets its action without passing any hook, so the dump is written
 * beforehand. A core dump is to show no frame of the library's. */
static USED void *before_abort(struct forwarded_call *call)
{
	(void)call;
	if (signals_ignored() & SIGNAL_BIT(SIGABRT))
		exit_prepare("SIGABRT");
	return NEXT_NAMED("abort");
}
ARCH_FORWARDER(hook_abort, before_abort);
HOOK_WITH(core, abort, hook_abort);

/* An MPI launcher signals all ranks, and sends SIGKILL once one of them has ended, or else when its time is
 * up. So a rank that has written its dump waits, to leave the others most of that time for theirs. */
static void wait_for_other_ranks(const siginfo_t *info, uint64_t signalled_ns)
{
	uint64_t until = signalled_ns + process.job.grace_ms * NS_PER_MS, now = process_age_ns();

	if (process.profiled && process.job.is_parallel && process_is_main() && info->si_code == SI_USER &&
	    info->si_pid != process.pid && now < until)
		sys_sleep_ns(until - now);
}

static void die_with_dump(int sig, const siginfo_t *info, const ucontext_t *context)
{
	static char name[16];
	enum stage seen = RUNNING;

	/* The exec has written a dump. If it were allowed to finish, the new program would outlive the
	 * signal. */
	if (stage == RUNNING && exec_is_under_way())
		return;
	stall_note_fatal_signal(sig);
	PROFILERS_CALL(thread_stops, context);
	if (atomic_compare_exchange_strong(&stage, &seen, DYING)) {
		struct text text = TEXT_IN(name);
		uint64_t signalled_ns = process_age_ns();

		text_format(&text, "SIG%s", values_signal_name(sig));
		write_last_dump(name, 0, true);
		wait_for_other_ranks(info, signalled_ns);
	} else if (seen == DYING) {
		park();
	} else if (seen == EXITING) {
		/* Another thread is exiting. Without its dump the process would have ended before this
		 * signal, which may be a fault on a destroyed object. So wait for as long as the dump takes,
		 * and then a few seconds for the process to end. */
		for (unsigned rounds = 0; lock_backoff(&rounds);)
			rounds = stage == EXITING && rounds > 1000 ? 1000 : rounds;
	}
}

void exit_by_signal(int sig, siginfo_t *info, ucontext_t *context)
{
	if (!process_in_vfork_child())
		die_with_dump(sig, info, context);

	/* Send the signal again. It arrives when the handler returns, so a core dump shows the original place
	 * and cause. */
	signals_install_plain(sig, SIG_DFL);
	masks_put(&context->uc_sigmask, ~SIGNAL_BIT(sig));
	if (SYS(rt_tgsigqueueinfo, sys_pid(), sys_tid(), sig, info) < 0)
		SYS(tgkill, sys_pid(), sys_tid(), sig);
}
