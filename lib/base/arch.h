/* arch.h - everything that depends on the CPU. Each CPU has one header and a few source files here.
 * All of it is signal-safe. Registers go by their DWARF numbers, as in libunwind. */
#ifndef LIB_BASE_ARCH_H
#define LIB_BASE_ARCH_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* What a stack walk tracks from frame to frame. pc is a return address, or one more than the
 * address of an interrupted instruction, so pc - 1 always lies in the instruction that is running. */
struct position {
	uintptr_t pc, sp, fp;
};

#if defined(__x86_64__)
#include "lib/base/arch_x86_64.h"
#elif defined(__aarch64__)
#include "lib/base/arch_aarch64.h"
#else
#error "ipp does not support this CPU"
#endif

/* Where a signal context keeps register `reg`, which is below ARCH_REGISTERS or is ARCH_PC. */
const uintptr_t *arch_context_slot(const ucontext_t *context, unsigned reg);

/* Code that may have no unwind tables, and is known by its instructions: the way back from a signal handler,
 * and a PLT entry. `pc` is as in struct position, and may be wild. */
bool arch_is_trampoline(uintptr_t pc);
bool arch_is_bare_plt(uintptr_t pc);

/* Runs function(argument) on the stack that ends at `top`. The caller blocks signals. */
void arch_call_on_stack(void (*function)(void *), void *argument, void *top);

/* A signal on its way to one of the host's handlers. */
struct delivery {
	void (*handler)(int, siginfo_t *, void *);
	siginfo_t *info;
	ucontext_t *context;
	uint64_t mask; /* the signal mask that the handler runs with */
};

/* The lowest address of the kernel's frame for this signal. */
uintptr_t arch_signal_frame(const struct delivery *delivery);

/* Copies the kernel's frame, which ends at `end`, by `shift` bytes: a multiple of 64. */
void arch_move_signal_frame(struct delivery *delivery, uintptr_t end, intptr_t shift);

/* Starts the handler as the kernel would have, so that it returns straight to the kernel and
 * finds none of our frames on its stack. All signals must be blocked. */
_Noreturn void arch_enter_handler(const struct delivery *delivery, int sig);

#endif
