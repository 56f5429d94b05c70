#include "lib/signals/guard.h"

#include "lib/signals/masks.h"
#include "lib/signals/signals.h"

static THREAD_LOCAL void **escape;

bool guard_run(void (*work)(void *), void *argument)
{
	void *here[5], **outer = escape;

	if (__builtin_setjmp(here)) {
		if (outer)
			sys_signal_mask(SIG_UNBLOCK, SIGNALS_FAULTS);
		escape = outer;
		return false;
	}
	escape = here;
	if (!outer)
		sys_signal_mask(SIG_UNBLOCK, SIGNALS_FAULTS);
	work(argument);
	escape = outer;
	return true;
}

bool guard_catches(int sig, siginfo_t *info, ucontext_t *context)
{
	if (escape && info->si_code > 0)
		__builtin_longjmp(escape, 1);
	if (escape) /* sent by a process */
		masks_defer(sig, info, context);
	return escape;
}
