/* masks.c - the hooks that set the signal mask, or wait for a blocked signal. */
#include "lib/signals/masks.h"

#include "lib/base/peek.h"
#include "lib/loader/exports.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/signals/signals.h"

#include <errno.h>
#include <pthread.h>

#define PROF SIGNAL_BIT(SIGPROF)
#define MARKER_SIGNAL SIGNAL_BIT(SIGSTKFLT)
#define GLIBCS_OWN (SIGNAL_BIT(__SIGRTMIN) | SIGNAL_BIT(__SIGRTMIN + 1))

THREAD_LOCAL struct hidden_signals masks_hidden;

static THREAD_LOCAL bool timer_is_suspended;

uint64_t masks_hides(uint64_t real_mask)
{
	return real_mask & MARKER_SIGNAL ? masks_hidden.signals & ~real_mask : 0;
}

uint64_t masks_view(uint64_t real_mask)
{
	return (real_mask | masks_hides(real_mask)) &
	       ~(signals_reserved() | (masks_hidden.has_own_marker ? MARKER_SIGNAL : 0));
}

static void suspend_timer(bool suspended)
{
	if (signals_prof_sampler && suspended != timer_is_suspended && !process_in_vfork_child()) {
		timer_is_suspended = suspended;
		signals_prof_sampler->suspend(suspended);
	}
}

/* Sets the real mask that goes with `view`. The sampling timer is suspended while SIGPROF is really blocked,
 * but only if `blocks_prof_anew`: inside a SIGPROF handler the kernel has blocked the signal, and will
 * unblock it without passing any hook, so the timer must be left running. */
static void apply(uint64_t view, bool blocks_prof_anew)
{
	/* A fault is hidden only from a host that blocks everything. One that blocks the marker signal is
	 * taken to do so. */
	uint64_t hidden = view & signals_kept_open() & (view & MARKER_SIGNAL ? UINT64_MAX : ~FAULT_SIGNALS);
	bool own_marker = !(view & MARKER_SIGNAL);

	if ((hidden || !own_marker) &&
	    (hidden != masks_hidden.signals || own_marker != masks_hidden.has_own_marker)) {
		if (process_in_vfork_child())
			hidden = 0;
		else
			masks_hidden = (struct hidden_signals){ hidden, own_marker };
	}
	uint64_t real_mask = (view & ~hidden) | (hidden ? MARKER_SIGNAL : 0) | signals_reserved();

	if (!(real_mask & PROF) || blocks_prof_anew)
		suspend_timer(real_mask & PROF);
	peek_faults_are_blocked = real_mask & FAULT_SIGNALS;
	sys_restore_signals(real_mask);
}

void masks_renew(uint64_t real_mask)
{
	apply(masks_view(real_mask), !(real_mask & PROF));
}

void masks_refresh(void)
{
	masks_renew(sys_signal_mask(SIG_BLOCK, 0));
}

void masks_thread_begin(struct hidden_signals inherited, uint64_t real_mask)
{
	masks_hidden = inherited;
	apply(masks_view(real_mask), true);
}

bool masks_unhide(uint64_t also, bool stop_timer)
{
	uint64_t real_mask = sys_signal_mask(SIG_BLOCK, 0), shown = masks_view(real_mask) | also;

	if (shown == real_mask && !stop_timer)
		return false;
	suspend_timer(stop_timer || (shown & PROF));
	peek_faults_are_blocked |= (shown & FAULT_SIGNALS) != 0;
	sys_restore_signals(shown);
	return true;
}

void masks_defer(int sig, siginfo_t *info, ucontext_t *context)
{
	masks_put(&context->uc_sigmask, masks_get(&context->uc_sigmask) | SIGNAL_BIT(sig));
	peek_faults_are_blocked |= (SIGNAL_BIT(sig) & FAULT_SIGNALS) != 0;
	if (sig == SIGPROF)
		suspend_timer(true);
	if (info->si_code == SI_TKILL)
		SYS(rt_tgsigqueueinfo, sys_pid(), sys_tid(), sig, info);
	else if (SYS(rt_sigqueueinfo, sys_pid(), sig, info) < 0)
		SYS(kill, sys_pid(), sig); /* only the main thread may pass on the sender's siginfo */
}

static int hook_pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
	if (!process.profiled || (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK))
		return NEXT(pthread_sigmask)(how, set, old);

	uint64_t wanted = set ? masks_get(set) & ~GLIBCS_OWN : 0, real_mask = sys_signal_mask(SIG_BLOCK, 0);
	uint64_t view = masks_view(real_mask);

	if (old)
		masks_put(old, view);
	if (set)
		apply(how == SIG_SETMASK ? wanted
		      : how == SIG_BLOCK ? view | wanted
					 : view & ~wanted,
		      !(real_mask & PROF));
	return 0;
}
HOOK(core, pthread_sigmask);

int hook_sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
	int error = hook_pthread_sigmask(how, set, old);

	if (error)
		errno = error;
	return error ? -1 : 0;
}
HOOK(core, sigprocmask);

static int hook_sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
	if (!process.profiled)
		return NEXT(sigtimedwait)(set, info, timeout);

	sigset_t wanted = *set;
	siginfo_t got;
	int sig;

	masks_put(&wanted, masks_get(set) & ~signals_reserved());
	do
		sig = NEXT(sigtimedwait)(&wanted, &got, timeout);
	while (sig > 0 && signals_sampler_of(&got));
	if (sig == SIGTERM)
		signals_host_took_sigterm = true;
	if (sig > 0 && info)
		*info = got;
	if (sig > 0 && (SIGNAL_BIT(sig) & signals_kept_open()))
		masks_refresh(); /* masks_defer() may have really blocked it */
	return sig;
}
HOOK(core, sigtimedwait);

static int hook_sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
	return hook_sigtimedwait(set, info, NULL);
}
HOOK(core, sigwaitinfo);

static int hook_sigwait(const sigset_t *set, int *result)
{
	int sig;

	do
		sig = hook_sigtimedwait(set, NULL, NULL);
	while (sig < 0 && errno == EINTR);
	if (sig < 0)
		return errno;
	*result = sig;
	return 0;
}
HOOK(core, sigwait);
