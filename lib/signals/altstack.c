/* altstack.c - installs the library's alternate stack, and emulates sigaltstack() for the host. */
#include "lib/signals/altstack.h"

#include "lib/base/arena.h"
#include "lib/loader/exports.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/signals/masks.h"

#include <errno.h>

#ifndef SS_AUTODISARM
#define SS_AUTODISARM (1U << 31)
#endif

enum { STACK_BYTES = 256 << 10, FRAME_ALIGNMENT = 64 };

static THREAD_LOCAL stack_t host_stack; /* what the host has set; a size of 0 means none */
static THREAD_LOCAL char *own_stack;    /* null unless it is installed in the kernel */
static THREAD_LOCAL struct stack_bounds *thread_bounds;
static _Atomic bool has_go;

static bool is_on_stack(const void *base, size_t size, uintptr_t sp)
{
	return sp - (uintptr_t)base - 1 < size;
}

static void install_own(char *memory, stack_t *old)
{
	own_stack = SYS(sigaltstack, (&(stack_t){ .ss_sp = memory, .ss_size = STACK_BYTES }), old) == 0
			    ? memory
			    : NULL;
}

void altstack_thread_begin(void **memory, struct stack_bounds *bounds)
{
	stack_t old = { 0 };

	if (own_stack) /* in the child of a fork */
		return;
	thread_bounds = bounds;
	if (!*memory)
		*memory = arena_take_sparse(STACK_BYTES);
	if (*memory)
		install_own(*memory, &old);
	if (own_stack)
		host_stack = old;
}

void altstack_thread_end(void **memory)
{
	stack_t last = host_stack.ss_size ? host_stack : (stack_t){ .ss_flags = SS_DISABLE };

	if (own_stack && SYS(sigaltstack, &last, NULL) < 0)
		*memory = NULL; /* still in use, so it cannot pass to another thread */
	own_stack = NULL;
}

static int set_host_stack(const stack_t *wanted, bool on_it)
{
	int mode = wanted->ss_flags & ~(int)SS_AUTODISARM;

	if (on_it)
		return -EPERM;
	if (mode == SS_DISABLE) {
		host_stack = (stack_t){ 0 };
		return 0;
	}
	/* Install the host's stack for a moment, so that the kernel checks its flags and size. No signal can
	 * arrive meanwhile. */
	uint64_t mask = sys_block_signals();
	int rc = (int)SYS(sigaltstack, wanted, NULL);

	/* Only the kernel can re-arm an SS_AUTODISARM stack when a handler returns, so such a stack stays
	 * installed in place of the library's. */
	if (rc == 0 && (wanted->ss_flags & (int)SS_AUTODISARM)) {
		own_stack = NULL;
	} else if (rc == 0) {
		host_stack = (stack_t){ .ss_sp = wanted->ss_sp, .ss_size = wanted->ss_size };
		install_own(own_stack, NULL);
	}
	sys_restore_signals(mask);
	return rc;
}

static int hook_sigaltstack(const stack_t *wanted, stack_t *old)
{
	if (!own_stack || (wanted && process_in_vfork_child()))
		return NEXT(sigaltstack)(wanted, old);

	stack_t before = host_stack;
	bool on_it = is_on_stack(host_stack.ss_sp, host_stack.ss_size, (uintptr_t)__builtin_frame_address(0));

	before.ss_flags |= !before.ss_size ? SS_DISABLE : on_it ? SS_ONSTACK : 0;

	int rc = wanted ? set_host_stack(wanted, on_it) : 0;

	if (rc < 0) {
		errno = -rc;
		return -1;
	}
	if (old)
		*old = before;
	return 0;
}
HOOK(core, sigaltstack);

bool altstack_has_room(size_t bytes)
{
	return own_stack &&
	       is_on_stack(own_stack + bytes, STACK_BYTES - bytes, (uintptr_t)__builtin_frame_address(0));
}

bool altstack_is_ours(const void *memory, uintptr_t sp)
{
	return is_on_stack(memory, STACK_BYTES, sp);
}

bool altstack_may_be_hosts(uintptr_t sp)
{
	return !own_stack || is_on_stack(host_stack.ss_sp, host_stack.ss_size, sp);
}

static bool is_writable(uintptr_t start, uintptr_t end)
{
	for (uintptr_t at = start; at < end; at = round_up(at + 1, SYS_PAGE))
		if (!sys_writable(at))
			return false;
	return true;
}

/* The Go runtime finds the library's alternate stack by a raw system call, and relies on it for all its
 * handlers, since the stacks of goroutines are too small. Go is recognised by the SIGURG handler with which
 * it preempts goroutines. */
void altstack_note_action(int sig, const struct sigaction *action)
{
	int flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;

	if (sig == SIGURG && (action->sa_flags & flags) == flags &&
	    (masks_get(&action->sa_mask) & SIGNAL_BIT(SIGSTKFLT)))
		has_go = true;
}

bool altstack_place_frame(struct delivery *delivery, bool wants_alternate)
{
	uintptr_t start = arch_signal_frame(delivery), sp = *arch_context_slot(delivery->context, ARCH_SP);

	if (!own_stack || !is_on_stack(own_stack, STACK_BYTES, start) ||
	    is_on_stack(own_stack, STACK_BYTES, sp))
		return true;

	/* Go's handlers stay on the library's stack when they interrupt a goroutine. */
	if (has_go && wants_alternate && !host_stack.ss_size && stack_limit(thread_bounds, sp) == sp)
		return true;

	uintptr_t end = (uintptr_t)own_stack + STACK_BYTES, top = sp - ARCH_RED_ZONE, bottom = 0;
	bool on_hosts = is_on_stack(host_stack.ss_sp, host_stack.ss_size, sp);

	if (on_hosts || (wants_alternate && host_stack.ss_size)) {
		bottom = (uintptr_t)host_stack.ss_sp;
		top = on_hosts ? top : bottom + host_stack.ss_size;
	}
	intptr_t shift = (intptr_t)((top & -(uintptr_t)FRAME_ALIGNMENT) - end);

	if (start + (uintptr_t)shift <= bottom ||
	    !is_writable(start + (uintptr_t)shift, end + (uintptr_t)shift))
		return false;
	arch_move_signal_frame(delivery, end, shift);
	return true;
}
