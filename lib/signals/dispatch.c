/* dispatch.c - the library's signal handler. It takes a sample if the signal is the
 * library's, and otherwise does what the kernel would have done for the host. See signals.h. */
#include "lib/base/arch_sampling.h"
#include "lib/base/peek.h"
#include "lib/signals/altstack.h"
#include "lib/signals/masks.h"
#include "lib/signals/signals.h"

const struct signal_sampler *signals_sampler_of(const siginfo_t *info)
{
	const struct signal_sampler *sampler = info->si_signo == SIGPROF   ? signals_prof_sampler
					       : info->si_signo == SIGTRAP ? signals_trap_sampler
									   : NULL;

	return sampler && sampler->owns(info) ? sampler : NULL;
}

/* Runs the host's handler. Returns only if the handler's frame does not fit on its stack, in which case the
 * kernel would have forced a SIGSEGV on the host. */
static void deliver(int sig, const struct sigaction *action, siginfo_t *info, ucontext_t *context,
		    uint64_t mask)
{
	uint64_t own = action->sa_flags & SA_NODEFER ? 0 : SIGNAL_BIT(sig);
	struct delivery delivery = { action->sa_sigaction, info, context,
				     mask | masks_get(&action->sa_mask) | own };

	if (sig == SIGABRT) /* if the handler returns, abort() goes on without passing any hook */
		signals_callbacks->may_die("SIGABRT");
	if (sig == SIGTERM)
		signals_host_took_sigterm = true;
	peek_faults_are_blocked |= (delivery.mask & FAULT_SIGNALS) != 0;
	if (altstack_place_frame(&delivery, action->sa_flags & SA_ONSTACK))
		arch_enter_handler(&delivery, sig);
}

/* Does with a signal what the kernel would have done, given the host's view of its mask and its action. */
static NOINLINE void act_as_host(int sig, siginfo_t *info, ucontext_t *context)
{
	uint64_t bit = SIGNAL_BIT(sig);
	bool is_fault = (bit & (FAULT_SIGNALS | SIGNAL_BIT(SIGTRAP))) && info->si_code > 0;
	uint64_t mask = masks_get(&context->uc_sigmask);

	if (!waits_interrupted(context, &mask) && (masks_hides(mask) & bit)) {
		if (is_fault)
			signals_callbacks->die(sig, info, context);
		else
			masks_defer(sig, info, context);
		return;
	}
	struct sigaction action = signals_take_action(sig, is_fault);

	if (action.sa_handler == SIG_IGN)
		return;
	if (action.sa_handler == SIG_DFL) {
		signals_callbacks->die(sig, info, context);
		return;
	}
	deliver(sig, &action, info, context, mask);

	siginfo_t forced = { .si_signo = SIGSEGV, .si_code = SI_KERNEL };

	if (sig == SIGSEGV || (masks_get(&context->uc_sigmask) & SIGNAL_BIT(SIGSEGV)))
		signals_callbacks->die(SIGSEGV, sig == SIGSEGV ? info : &forced, context);
	else
		SYS(rt_tgsigqueueinfo, sys_pid(), sys_tid(), SIGSEGV, &forced);
}

/* After SIGSTOP and SIGCONT, the kernel resumes a timed wait by returning to user mode at an instruction that
 * calls restart_syscall. If a sample lands just there, the return from this handler would make the kernel
 * forget that wait, which would then end with EINTR. So the handler finishes the wait itself. */
static void finish_resumed_wait(int sig, ucontext_t *context)
{
	if (likely(!arch_is_at_call(context, SYS_restart_syscall)))
		return;
	sys_restore_signals(masks_get(&context->uc_sigmask) | SIGNAL_BIT(sig) |
			    (signals_prof_sampler ? SIGNAL_BIT(SIGPROF) : 0));
	arch_skip_call(context, SYS(restart_syscall));
}

static bool is_at_handler_of(int sig, const ucontext_t *context)
{
	uintptr_t action[4] = { 0 }; /* the kernel's form, which begins with the handler */

	SYS(rt_sigaction, sig, NULL, action, sizeof(uint64_t));
	return action[0] == *arch_context_slot(context, ARCH_PC);
}

/* If a sample is pending together with one of the host's signals, the kernel may deliver that one first. The
 * sample then arrives before the host's handler has run an instruction, and belongs to the code that both
 * have interrupted. */
static const ucontext_t *where_sample_fell_due(const ucontext_t *context)
{
	int sig;

	for (const ucontext_t *before; (before = arch_context_before_handler(context, &sig)) &&
				       (!sig || is_at_handler_of(sig, context));)
		context = before;
	return context;
}

static void take_sample(const struct signal_sampler *sampler, const siginfo_t *info, ucontext_t *context)
{
	fault_guard_mask_is_set = !(masks_get(&context->uc_sigmask) & FAULT_SIGNALS);
	peek_faults_are_blocked |= !fault_guard_mask_is_set;
	sampler->sample(info, where_sample_fell_due(context));
	fault_guard_mask_is_set = false;
	finish_resumed_wait(info->si_signo, context);
}

/* Handles a fault signal from peek() or under the fault guard, and returns whether it has. A real fault
 * inside fault_guard_run() does not return here. One that was only sent, as by kill(), is deferred, since the
 * guard has unblocked it whatever the host's mask says. */
static bool meets_fault_guard(int sig, siginfo_t *info, ucontext_t *context)
{
	if (!(SIGNAL_BIT(sig) & FAULT_SIGNALS))
		return false;
	if (info->si_code > 0 && peek_recover(context))
		return true;
	if (info->si_code > 0)
		fault_guard_escape();
	if (info->si_code > 0 || !fault_guard_is_open())
		return false;
	masks_defer(sig, info, context);
	return true;
}

void signals_dispatch(int sig, siginfo_t *info, void *context)
{
	const struct signal_sampler *sampler = signals_sampler_of(info);

	if (sampler)
		take_sample(sampler, info, context);
	else if (!meets_fault_guard(sig, info, context))
		act_as_host(sig, info, context);
}
