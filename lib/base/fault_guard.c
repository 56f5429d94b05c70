/* fault_guard.c - leaves faulting code by a jump out of the signal handler. */
#include "lib/base/fault_guard.h"

#include "lib/base/sys.h"

THREAD_LOCAL bool fault_guard_mask_is_set;

static THREAD_LOCAL volatile unsigned opened;
static THREAD_LOCAL void **escape;

uint64_t fault_guard_open(void)
{
	opened++;
	return fault_guard_mask_is_set ? 0 : sys_signal_mask(SIG_SETMASK, ~FAULT_SIGNALS);
}

void fault_guard_close(uint64_t mask)
{
	opened--;
	if (!fault_guard_mask_is_set)
		sys_restore_signals(mask);
}

bool fault_guard_run(void (*work)(void *), void *argument)
{
	void *here[5], **outer = escape;

	if (__builtin_setjmp(here)) {
		escape = outer;
		sys_restore_signals(~FAULT_SIGNALS);
		return false;
	}
	escape = here;
	work(argument);
	escape = outer;
	return true;
}

bool fault_guard_is_open(void)
{
	return opened;
}

void fault_guard_escape(void)
{
	if (escape)
		__builtin_longjmp(escape, 1);
}
