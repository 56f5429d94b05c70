/* signals.c - keeps the host's view of its signal actions, and installs the library's handler where it is
 * needed. */
#include "lib/signals/signals.h"

#include "lib/base/lock.h"
#include "lib/loader/exports.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/signals/altstack.h"
#include "lib/signals/masks.h"

#include <errno.h>

#define PROF SIGNAL_BIT(SIGPROF)
#define TRAP SIGNAL_BIT(SIGTRAP)
#define MAY_BE_OPEN (PROF | TRAP | FAULT_SIGNALS)
#define FATAL                                                                                    \
	(FAULT_SIGNALS | PROF | SIGNAL_BIT(SIGABRT) | SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGQUIT) | \
	 SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGHUP) | SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGALRM) |  \
	 SIGNAL_BIT(SIGXCPU) | SIGNAL_BIT(SIGXFSZ) | SIGNAL_BIT(SIGUSR1) | SIGNAL_BIT(SIGUSR2) | \
	 SIGNAL_BIT(SIGVTALRM) | SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS))

const struct signal_sampler *signals_prof_sampler, *signals_trap_sampler;
const struct signal_callbacks *signals_callbacks;
_Atomic bool signals_host_took_sigterm;

static struct sigaction views[NSIG]; /* for the signals in `known`, what the host believes */
static uint64_t known;
static _Atomic uint64_t handled, ignored;
static struct lock lock;
static bool started, is_init;

uint64_t signals_reserved(void)
{
	return started && process.options.dump_signal ? SIGNAL_BIT(process.options.dump_signal) : 0;
}

/* The signals that carry samples. */
static uint64_t taken_over(void)
{
	return (signals_prof_sampler ? PROF : 0) | (signals_trap_sampler ? TRAP : 0);
}

/* SIGTRAP stays open even if the host has a handler for it. gfortran's runtime always installs one, but
 * nobody sends the signal. */
uint64_t signals_kept_open(void)
{
	uint64_t unless_handled = (signals_prof_sampler ? PROF : 0) | (FAULT_SIGNALS & ~ignored);

	return started ? (unless_handled & ~handled) | (signals_trap_sampler ? TRAP : 0) : 0;
}

uint64_t signals_ignored(void)
{
	return ignored;
}

uint64_t signals_deadly(void)
{
	return started && !is_init ? FATAL & ~(handled | ignored | signals_reserved()) : 0;
}

static bool is_handler(const struct sigaction *action)
{
	return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static bool needs_dispatch(int sig, const struct sigaction *view)
{
	uint64_t bit = SIGNAL_BIT(sig);

	if (bit & taken_over())
		return true;
	/* For pid 1, such as the first process of a container, the kernel skips every default action except
	 * that of a fault. */
	if (view->sa_handler == SIG_DFL)
		return bit & (is_init ? FAULT_SIGNALS : FATAL);
	return is_handler(view) &&
	       ((view->sa_flags & SA_ONSTACK) || (bit & FAULT_SIGNALS) || sig == SIGABRT || sig == SIGTERM ||
		((bit & FATAL) && (view->sa_flags & (int)SA_RESETHAND)));
}

/* The signals to block during one of the host's handlers. Those that are kept open are left out, so that
 * samples go on inside the handler and a fault there still leaves a dump. */
static uint64_t handler_mask(const struct sigaction *view)
{
	return masks_get(&view->sa_mask) & ~signals_kept_open();
}

static int install(int sig, const struct sigaction *view)
{
	struct sigaction action = *view;

	if (SIGNAL_BIT(sig) & signals_reserved())
		return 0;
	if (needs_dispatch(sig, view)) {
		int kept = SA_RESTART | SA_NOCLDSTOP | SA_NOCLDWAIT;

		action.sa_sigaction = signals_dispatch;
		action.sa_flags =
			SA_SIGINFO | SA_ONSTACK | (is_handler(view) ? view->sa_flags & kept : SA_RESTART);
		masks_put(&action.sa_mask, sig == SIGPROF || sig == SIGTRAP ? ~FAULT_SIGNALS : UINT64_MAX);
	} else {
		masks_put(&action.sa_mask, handler_mask(view));
	}
	return NEXT(sigaction)(sig, &action, NULL);
}

/* Gets the action as the host should see it. The kernel is asked first, since glibc changes some actions
 * without passing the hook, as in system(), and the kernel resets one-shot handlers. */
static int read_view(int sig, struct sigaction *view)
{
	if (NEXT(sigaction)(sig, NULL, view) != 0)
		return -1;
	if (view->sa_sigaction == signals_dispatch || (SIGNAL_BIT(sig) & signals_reserved()))
		*view = views[sig];
	else if ((known & SIGNAL_BIT(sig)) && view->sa_handler == views[sig].sa_handler)
		masks_put(&view->sa_mask,
			  masks_get(&view->sa_mask) | (masks_get(&views[sig].sa_mask) & MAY_BE_OPEN));
	return 0;
}

static void remember(int sig, const struct sigaction *view)
{
	uint64_t bit = SIGNAL_BIT(sig);

	views[sig] = *view;
	known |= bit;
	altstack_note_action(sig, view);
	handled = (handled & ~bit) | (is_handler(view) ? bit : 0);
	ignored = (ignored & ~bit) | (view->sa_handler == SIG_IGN ? bit : 0);
}

/* Installs the host's handlers again after it has begun or ceased to handle SIGPROF or a fault, since that
 * changes the result of handler_mask(). */
static void renew_handler_masks(void)
{
	struct sigaction view;

	for (int sig = 1; sig < NSIG; sig++)
		if ((handled & SIGNAL_BIT(sig)) && (masks_get(&views[sig].sa_mask) & MAY_BE_OPEN) &&
		    read_view(sig, &view) == 0)
			install(sig, &view);
}

static int write_view(int sig, struct sigaction view)
{
	struct sigaction installed;

	/* The child of vfork() shares its parent's memory but has actions of its own, so it must not change
	 * the view. */
	if (process_in_vfork_child() || sig == SIGKILL || sig == SIGSTOP)
		return SIGNAL_BIT(sig) & signals_reserved() ? 0 : NEXT(sigaction)(sig, &view, NULL);

	uint64_t open_before = signals_kept_open();

	masks_put(&view.sa_mask, masks_get(&view.sa_mask) & ~(SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP)));
	remember(sig, &view);
	if (install(sig, &view) != 0 || NEXT(sigaction)(sig, NULL, &installed) != 0)
		return -1;
	views[sig].sa_flags |= installed.sa_flags & KERNEL_SA_RESTORER;
	views[sig].sa_restorer = installed.sa_restorer;
	if (open_before != signals_kept_open())
		renew_handler_masks();
	return 0;
}

int hook_sigaction(int sig, const struct sigaction *action, struct sigaction *old)
{
	static const struct sigaction ignore = { .sa_handler = SIG_IGN };

	if (!started && action && action->sa_handler == SIG_DFL && sig == (int)process.options.dump_signal)
		action = &ignore;
	if (!started || sig < 1 || sig >= NSIG)
		return NEXT(sigaction)(sig, action, old);

	struct sigaction wanted = action ? *action : (struct sigaction){ 0 }, before;
	uint64_t mask = sys_block_signals(), open_before = signals_kept_open();
	bool locked = lock_take(&lock);
	int rc = read_view(sig, &before);

	if (rc == 0 && action)
		rc = write_view(sig, wanted);
	if (locked)
		lock_release(&lock);
	if (open_before != signals_kept_open())
		masks_renew(mask);
	else
		sys_restore_signals(mask);
	if (rc == 0 && old)
		*old = before;
	return rc;
}
HOOK(core, sigaction);
HOOK_ALIAS(core, __sigaction, sigaction);

void signals_install_plain(int sig, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_ONSTACK };

	NEXT(sigaction)(sig, &action, NULL);
}

void signals_adopt(int sig)
{
	struct sigaction action;

	if (started && NEXT(sigaction)(sig, NULL, &action) == 0 && action.sa_sigaction != signals_dispatch)
		hook_sigaction(sig, &action, NULL);
}

static void take_actions(void)
{
	struct sigaction view;

	is_init = process.pid == 1;
	for (int sig = 1; sig < NSIG; sig++) {
		if (!((FATAL | taken_over()) & SIGNAL_BIT(sig)) || read_view(sig, &view) != 0)
			continue;
		remember(sig, &view);
		if (needs_dispatch(sig, &view))
			install(sig, &view);
	}
}

void signals_start(const struct signal_callbacks *callbacks)
{
	signals_callbacks = callbacks;
	started = true;
	if (signals_reserved())
		signals_install_plain((int)process.options.dump_signal, SIG_IGN);
	take_actions();
	masks_refresh();
}

void signals_after_fork(void)
{
	signals_host_took_sigterm = false;
	if (is_init != (process.pid == 1))
		take_actions();
}

void signals_take_last_samples(uint64_t mask)
{
	uint64_t awaited = taken_over() & ~mask;
	uint64_t pending = awaited ? sys_pending_signals() & awaited : 0;

	if (pending) {
		sys_restore_signals(~pending);
		sys_block_signals();
	}
}

void signals_start_passive(void)
{
	int sig = (int)process.options.dump_signal;

	if (sig) {
		signals_install_plain(sig, SIG_IGN);
		sys_signal_mask(SIG_UNBLOCK, SIGNAL_BIT(sig)); /* its parent may have left it blocked */
	}
}

/* A program that is not profiled may have a handler for --dump-signal, and a new program would start with the
 * default action. A spawned one gets the signal blocked, since other threads may need the handler meanwhile.
 */
static struct exec_signals shield_from_dump_signal(enum successor successor)
{
	int sig = (int)process.options.dump_signal;
	struct exec_signals shown = { 0 };

	if (!sig || NEXT(sigaction)(sig, NULL, &shown.dump_action) != 0 ||
	    shown.dump_action.sa_handler == SIG_IGN)
		return shown;
	shown.ignores_dump_signal = successor == SUCCESSOR_BY_EXEC;
	shown.needs_dump_signal_blocked = !shown.ignores_dump_signal;
	if (shown.ignores_dump_signal)
		signals_install_plain(sig, SIG_IGN);
	else
		shown.blocks_dump_signal = !(sys_signal_mask(SIG_BLOCK, SIGNAL_BIT(sig)) & SIGNAL_BIT(sig));
	return shown;
}

/* A sample that is pending while its signal is blocked would stay so in the new program, and end that when it
 * unblocks the signal. A pending signal of the host's own is put back. */
static void discard_pending_samples(void)
{
	for (uint64_t left = taken_over() ? sys_pending_signals() & taken_over() : 0; left;
	     left &= left - 1) {
		uint64_t bit = left & -left;
		siginfo_t info, hosts = { 0 };

		while (SYS(rt_sigtimedwait, &bit, &info, &(struct timespec){ 0 }, sizeof(bit)) > 0)
			if (!signals_sampler_of(&info))
				hosts = info;
		if (hosts.si_signo)
			SYS(rt_tgsigqueueinfo, sys_pid(), sys_tid(), hosts.si_signo, &hosts);
	}
}

struct exec_signals signals_before_exec(enum successor successor)
{
	if (!started)
		return shield_from_dump_signal(successor);

	struct exec_signals shown = { .ignored = process_in_vfork_child() ? 0 : ignored & taken_over() };
	bool is_exec = successor == SUCCESSOR_BY_EXEC;
	struct sigaction view;

	shown.suspends_traps = signals_trap_sampler && is_exec && !process_in_vfork_child();
	if (shown.suspends_traps)
		signals_trap_sampler->suspend(true);
	for (uint64_t left = ignored & taken_over(); left; left &= left - 1) {
		int sig = __builtin_ctzll(left) + 1;

		if (read_view(sig, &view) == 0 && view.sa_handler == SIG_IGN)
			signals_install_plain(sig, SIG_IGN);
	}
	/* --dump-signal is discarded while the main thread does not block it, so that must not last. */
	shown.mask = masks_unhide(successor == SUCCESSOR_AWAITED ? signals_reserved() : 0, is_exec);
	if (is_exec)
		discard_pending_samples();
	return shown;
}

void signals_after_exec(const struct exec_signals *shown)
{
	int saved_errno = errno, dump_signal = (int)process.options.dump_signal;

	for (uint64_t left = shown->ignored; left; left &= left - 1) {
		int sig = __builtin_ctzll(left) + 1;

		install(sig, &views[sig]);
	}
	if (shown->mask)
		masks_refresh();
	if (shown->suspends_traps)
		signals_trap_sampler->suspend(false);
	if (shown->ignores_dump_signal)
		NEXT(sigaction)(dump_signal, &shown->dump_action, NULL);
	if (shown->blocks_dump_signal)
		sys_signal_mask(SIG_UNBLOCK, SIGNAL_BIT(dump_signal));
	errno = saved_errno;
}

struct sigaction signals_take_action(int sig, bool is_fault)
{
	bool locked = lock_take(&lock);
	struct sigaction action = views[sig], reset = action;

	if (is_handler(&action) && (action.sa_flags & (int)SA_RESETHAND)) {
		reset.sa_handler = SIG_DFL;
		write_view(sig, reset);
	}
	if (locked)
		lock_release(&lock);
	if (action.sa_handler == SIG_IGN && is_fault)
		action.sa_handler = SIG_DFL;
	if (action.sa_handler == SIG_DFL && (!(SIGNAL_BIT(sig) & FATAL) || (is_init && !is_fault)))
		action.sa_handler = SIG_IGN;
	masks_put(&action.sa_mask, handler_mask(&action));
	return action;
}
