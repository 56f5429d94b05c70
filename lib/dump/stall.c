/* stall.c - gives a reader two seconds once the process has been asked to end. */
#include "lib/dump/stall.h"

#include "lib/base/sys.h"
#include "lib/signals/signals.h"

#define ENDING_SIGNALS                                                                         \
	(SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGHUP) | SIGNAL_BIT(SIGQUIT) | \
	 SIGNAL_BIT(SIGXCPU))
#define PATIENCE_NS (2 * NS_PER_SECOND)

static _Atomic bool is_dying, is_signalled;

void stall_begin(void)
{
	is_signalled = false;
}

void stall_note_fatal_signal(int sig)
{
	if (SIGNAL_BIT(sig) & ENDING_SIGNALS)
		is_dying = true;
}

/* While all signals are blocked, the ignored ones become pending too. */
void stall_look_for_signals(void)
{
	if (sys_pending_signals() & ENDING_SIGNALS & ~signals_ignored() & ~signals_reserved())
		is_signalled = true;
}

bool stall_is_too_long(uint64_t idle_ns)
{
	stall_look_for_signals();
	return (is_dying || is_signalled || signals_host_took_sigterm) && idle_ns >= PATIENCE_NS;
}
