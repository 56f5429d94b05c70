#include "lib/core/exit.h"

#include "lib/base/lock.h"
#include "lib/base/sys.h"
#include "lib/core/process.h"
#include "lib/core/real.h"
#include "lib/core/threads.h"
#include "lib/dump/dump.h"
#include "lib/dump/notice.h"
#include "lib/options/values.h"
#include "lib/signals/signals.h"

enum stage { RUNNING, EXITING, EXITED, DYING };

static _Atomic enum stage stage;

static _Noreturn void park(void)
{
	sys_block_signals();
	for (;;)
		sys_sleep_ns(NS_PER_SECOND);
}

static void finish(const char *end)
{
	if (process.profiled)
		dump_write(&(struct dump_request){ .kind = DUMP_LAST, .end = end });
	else
		dump_in_turn(notice_print, NULL);
}

/* Without us the process would be gone by now, so signals that came meanwhile must not change its end. */
static void discard_signals(uint64_t set)
{
	while (SYS(rt_sigtimedwait, &set, NULL, &(struct timespec){ 0 }, sizeof(set)) > 0)
		continue;
}

static bool has_last_words(void)
{
	return (process.profiled || process.launched) && !process_is_stranger();
}

static void leave(void)
{
	if (!has_last_words())
		return;

	uint64_t mask = sys_block_signals();
	enum stage seen = RUNNING;

	if (atomic_compare_exchange_strong(&stage, &seen, EXITING)) {
		finish("exit");
		discard_signals(~mask);
		stage = EXITED;
	}
	if (seen == DYING)
		park();
	while (stage == EXITING)
		sys_sleep_ns(NS_PER_MS);
	sys_restore_signals(mask);
}

/* A second thread that calls exit() meanwhile finds this handler again, and waits for the dump. */
static void at_exit(int status, void *unused)
{
	(void)status;
	if (stage != EXITED && has_last_words()) {
		on_exit(at_exit, unused);

		/* This is the very flush that exit() does next. Done now, the host's output neither waits for
		 * the dump nor has the closing line in its midst. */
		fcloseall();
	}
	leave();
}

/* Being registered first, these run after the host's handlers and destructors. */
void exit_start(void)
{
	for (int spare = 0; spare < 2; spare++)
		on_exit(at_exit, NULL);
	at_quick_exit(leave);
}

void exit_after_fork(void)
{
	stage = RUNNING;
}

EXPORT void _exit(int status)
{
	leave();
	REAL(_exit)(status);
	__builtin_unreachable();
}

EXPORT void _Exit(int status)
{
	_exit(status);
}

void exit_prepare(const char *end)
{
	if (process.profiled && stage == RUNNING && !process_is_stranger())
		dump_write(&(struct dump_request){ .kind = DUMP_PROVISIONAL, .end = end });
}

/* If SIGABRT is ignored, abort() resets it behind our back. The other name lets this be a tail call. */
EXPORT void abort_hook(void) __asm__("abort");
void abort_hook(void)
{
	if (signals_ignored() & SIGNAL_BIT(SIGABRT))
		exit_prepare("SIGABRT");
	REAL(abort)();
}

/* The signal would have stopped them at once. */
static void park_other_threads(void *unused)
{
	(void)unused;
	recorder_freeze();
	signals_install_plain(SIGPROF, (void (*)(int))park);
	FOR_EACH_THREAD(thread) {
		if (thread != threads_self && thread->tid)
			SYS(tgkill, process.pid, thread->tid, SIGPROF);
	}
}

static void die_with_dump(int sig)
{
	static char name[16];
	enum stage seen = RUNNING;

	if (atomic_compare_exchange_strong(&stage, &seen, DYING)) {
		struct text text = TEXT_IN(name);

		text_format(&text, "SIG%s", values_signal_name(sig));
		dump_in_turn(park_other_threads, NULL);
		finish(name);
	} else if (seen == DYING) {
		park();
	} else if (seen == EXITING) {
		/* Only the dump has kept this thread alive long enough to run into destroyed objects. */
		for (unsigned rounds = 0; lock_be_patient(&rounds);)
			rounds = stage == EXITING && rounds > 1000 ? 1000 : rounds;
	}
}

void exit_by_signal(int sig, siginfo_t *info, ucontext_t *context)
{
	if (!process_is_stranger())
		die_with_dump(sig);

	/* It arrives again when the handler returns, so a core dump shows the original place and cause. */
	signals_install_plain(sig, SIG_DFL);
	masks_put(&context->uc_sigmask, ~SIGNAL_BIT(sig));
	if (SYS(rt_tgsigqueueinfo, sys_pid(), sys_tid(), sig, info) < 0)
		SYS(tgkill, sys_pid(), sys_tid(), sig);
}
