/* legacy.c - signal() and the other old ways to set a signal's action. glibc's versions bypass the hook on
 * sigaction(), so these are written in terms of that hook. */
#include "lib/base/sys.h"

#include <errno.h>

EXPORT int __sigaction(int sig, const struct sigaction *action, struct sigaction *old);

static _Atomic uint64_t interrupting;

int __sigaction(int sig, const struct sigaction *action, struct sigaction *old)
{
	return sigaction(sig, action, old);
}

static sighandler_t set_handler(int sig, sighandler_t handler, int flags, bool masks_itself)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags }, old;

	if (handler == SIG_ERR) {
		errno = EINVAL;
		return SIG_ERR;
	}
	if (masks_itself && sigaddset(&action.sa_mask, sig) != 0)
		return SIG_ERR;
	return sigaction(sig, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

EXPORT sighandler_t signal(int sig, sighandler_t handler)
{
	bool interrupts = sig > 0 && sig < NSIG && (interrupting & SIGNAL_BIT(sig));

	return set_handler(sig, handler, interrupts ? 0 : SA_RESTART, true);
}

EXPORT sighandler_t __sysv_signal(int sig, sighandler_t handler)
{
	return set_handler(sig, handler, (int)(SA_RESETHAND | SA_NODEFER), false);
}

EXPORT sighandler_t bsd_signal(int sig, sighandler_t handler) __THROW __attribute__((alias("signal")));
EXPORT sighandler_t ssignal(int sig, sighandler_t handler) __attribute__((alias("signal")));
EXPORT sighandler_t sysv_signal(int sig, sighandler_t handler) __attribute__((alias("__sysv_signal")));

EXPORT int sigignore(int sig)
{
	return set_handler(sig, SIG_IGN, 0, false) == SIG_ERR ? -1 : 0;
}

EXPORT sighandler_t sigset(int sig, sighandler_t handler)
{
	struct sigaction old;
	sigset_t set, before;

	if (sigemptyset(&set) != 0 || sigaddset(&set, sig) != 0 || sigaction(sig, NULL, &old) != 0 ||
	    (handler != SIG_HOLD && set_handler(sig, handler, 0, false) == SIG_ERR) ||
	    sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &set, &before) != 0)
		return SIG_ERR;
	return sigismember(&before, sig) ? SIG_HOLD : old.sa_handler;
}

EXPORT int siginterrupt(int sig, int interrupts)
{
	struct sigaction action;

	if (sigaction(sig, NULL, &action) != 0)
		return -1;
	interrupting = (interrupting & ~SIGNAL_BIT(sig)) | (interrupts ? SIGNAL_BIT(sig) : 0);
	action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
	return sigaction(sig, &action, NULL);
}
