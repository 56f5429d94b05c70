/* legacy.c - signal() and the other old ways to set a signal's action or the mask. glibc's versions bypass
 * the hooks on sigaction(), sigprocmask() and sigsuspend(), so these are written in terms of those. */
#include "lib/base/sys.h"
#include "lib/loader/exports.h"
#include "lib/signals/masks.h"
#include "lib/signals/signals.h"

#include <errno.h>

static _Atomic uint64_t interrupting;

static sighandler_t set_handler(int sig, sighandler_t handler, int flags, bool masks_itself)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags }, old;

	if (handler == SIG_ERR) {
		errno = EINVAL;
		return SIG_ERR;
	}
	if (masks_itself && sigaddset(&action.sa_mask, sig) != 0)
		return SIG_ERR;
	return hook_sigaction(sig, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

static sighandler_t hook_signal(int sig, sighandler_t handler)
{
	bool interrupts = sig > 0 && sig < NSIG && (interrupting & SIGNAL_BIT(sig));

	return set_handler(sig, handler, interrupts ? 0 : SA_RESTART, true);
}
HOOK(core, signal);
HOOK_WITH(core, bsd_signal, hook_signal);
HOOK_WITH(core, ssignal, hook_signal);

static sighandler_t hook___sysv_signal(int sig, sighandler_t handler)
{
	return set_handler(sig, handler, (int)(SA_RESETHAND | SA_NODEFER), false);
}
HOOK(core, __sysv_signal);
HOOK_WITH(core, sysv_signal, hook___sysv_signal);

static int hook_sigignore(int sig)
{
	return set_handler(sig, SIG_IGN, 0, false) == SIG_ERR ? -1 : 0;
}
HOOK_WITH(core, sigignore, hook_sigignore);

static sighandler_t hook_sigset(int sig, sighandler_t handler)
{
	struct sigaction old;
	sigset_t set, before;

	if (sigemptyset(&set) != 0 || sigaddset(&set, sig) != 0 || hook_sigaction(sig, NULL, &old) != 0 ||
	    (handler != SIG_HOLD && set_handler(sig, handler, 0, false) == SIG_ERR) ||
	    hook_sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &set, &before) != 0)
		return SIG_ERR;
	return sigismember(&before, sig) ? SIG_HOLD : old.sa_handler;
}
HOOK_WITH(core, sigset, hook_sigset);

static int hook_siginterrupt(int sig, int interrupts)
{
	struct sigaction action;

	if (hook_sigaction(sig, NULL, &action) != 0)
		return -1;
	interrupting = (interrupting & ~SIGNAL_BIT(sig)) | (interrupts ? SIGNAL_BIT(sig) : 0);
	action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
	return hook_sigaction(sig, &action, NULL);
}
HOOK_WITH(core, siginterrupt, hook_siginterrupt);

static int change_one(int how, int sig)
{
	sigset_t set;

	return sigemptyset(&set) != 0 || sigaddset(&set, sig) != 0 ? -1 : hook_sigprocmask(how, &set, NULL);
}

static int hook_sighold(int sig)
{
	return change_one(SIG_BLOCK, sig);
}
HOOK_WITH(core, sighold, hook_sighold);

static int hook_sigrelse(int sig)
{
	return change_one(SIG_UNBLOCK, sig);
}
HOOK_WITH(core, sigrelse, hook_sigrelse);

/* BSD's masks are ints, with the first 32 signals. */
static int change_bsd_mask(int how, int mask)
{
	sigset_t set = { 0 }, old;

	masks_put(&set, (unsigned)mask);
	return hook_sigprocmask(how, &set, &old) != 0 ? -1 : (int)masks_get(&old);
}

static int hook_sigblock(int mask)
{
	return change_bsd_mask(SIG_BLOCK, mask);
}
HOOK_WITH(core, sigblock, hook_sigblock);

static int hook_sigsetmask(int mask)
{
	return change_bsd_mask(SIG_SETMASK, mask);
}
HOOK_WITH(core, sigsetmask, hook_sigsetmask);

static int hook___sigpause(int signal_or_mask, int is_signal)
{
	sigset_t set = { 0 };

	if (!is_signal)
		masks_put(&set, (unsigned)signal_or_mask);
	else if (hook_sigprocmask(SIG_BLOCK, NULL, &set) != 0 || sigdelset(&set, signal_or_mask) != 0)
		return -1;
	return hook_sigsuspend(&set);
}
HOOK_WITH(core, __sigpause, hook___sigpause);

/* Headers give this function the name sigpause(). The symbol of that name is BSD's. */
static int hook_xpg_sigpause(int sig)
{
	return hook___sigpause(sig, true);
}
HOOK_WITH(core, __xpg_sigpause, hook_xpg_sigpause);

static int hook_bsd_sigpause(int mask)
{
	return hook___sigpause(mask, false);
}
HOOK_WITH(core, sigpause, hook_bsd_sigpause);
