/* arch.h - everything that depends on the CPU. Each CPU has one header, arch_CPU.h, and one source file,
 * arch_CPU.c. All of it is signal-safe. Registers are named by their DWARF numbers, as in libunwind. */
#ifndef LIB_BASE_ARCH_H
#define LIB_BASE_ARCH_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* The registers that a stack walk tracks from frame to frame. `pc` is a return address, or one more than the
 * address of an interrupted instruction, so pc - 1 always lies in the instruction that the frame is
 * running. */
struct position {
	uintptr_t pc, sp, fp;
};

/* A call that a forwarder is about to pass on; see ARCH_FORWARDER. */
struct forwarded_call {
	uintptr_t arguments[9]; /* the integer registers for arguments, in order; they may be changed */
	uintptr_t scratch;      /* the register in which an ARCH_EXPORT names its pointer */
	struct position caller;
};

/* Defines `name`, which can stand for a function of any type. It calls `void *choose(struct forwarded_call
 * *)`, and then jumps to the address that this returns. The function there sees the caller's own arguments,
 * frame and return address, whether or not the compiler makes tail calls. Of a vector argument only 16 bytes
 * are sure to be kept. */
// clang-format off
#define ARCH_FORWARDER(name, choose) \
	__asm__(".pushsection .text; .p2align 4; .globl " #name "; .hidden " #name ";" \
		".type " #name ", %function;" \
		#name ": .cfi_startproc;" ARCH_FORWARD(#choose) ".cfi_endproc;" \
		".size " #name ", . - " #name "; .popsection"); \
	__attribute__((visibility("hidden"))) void name(void)
// clang-format on

#if defined(__x86_64__)
#include "lib/base/arch_x86_64.h"
#elif defined(__aarch64__)
#include "lib/base/arch_aarch64.h"
#else
#error "ipp does not support this CPU"
#endif

/* Returns where a signal context keeps register `reg`, which is below ARCH_REGISTERS or is ARCH_PC. */
const uintptr_t *arch_context_slot(const ucontext_t *context, unsigned reg);

/* These recognise, by its instructions, code that may have no unwind tables: the trampoline that a signal
 * handler returns to, and a PLT. For a PLT the result is the bytes that it has pushed so far, and otherwise
 * -1. `pc` is as in struct position, and need not be a valid address. */
bool arch_is_trampoline(uintptr_t pc);
int arch_pushed_by_plt(uintptr_t pc);

/* Whether the `size` bytes of code at `start` do nothing with the word at `slot` but call or jump through it.
 * A CPU whose instructions do not show that gives false. */
bool arch_only_calls_through(uintptr_t slot, uintptr_t start, size_t size);

/* The calling thread's thread pointer. */
uintptr_t arch_thread_pointer(void);

/* Fills in the zeroed control block at `pointer` as far as compiled code reads it, after the caller's. */
void arch_init_thread_block(uintptr_t pointer);

/* Runs function(argument) on the stack that ends at `top`. The caller must have blocked signals. */
void arch_call_on_stack(void (*function)(void *), void *argument, void *top);

/* Calls function(first, second, words[0], ..., words[count - 1]). `words` has room for at least
 * ARCH_LEAST_WORDS. */
enum { ARCH_LEAST_WORDS = 6 };
void arch_call_with_words(uintptr_t first, uintptr_t second, const uintptr_t *words, size_t count,
			  void *function);

/* A signal on its way to one of the host's handlers. */
struct delivery {
	void (*handler)(int, siginfo_t *, void *);
	siginfo_t *info;
	ucontext_t *context;
	uint64_t mask; /* the signal mask that the handler runs with */
};

/* Returns the lowest address of the frame that the kernel has built for this signal. */
uintptr_t arch_signal_frame(const struct delivery *delivery);

/* Copies the kernel's frame, which ends at `end`, to a place `shift` bytes away, and points `delivery` at the
 * copy. `shift` must be a multiple of 64. */
void arch_move_signal_frame(struct delivery *delivery, uintptr_t end, intptr_t shift);

/* Starts the handler as the kernel would have, so that it returns straight to the kernel and
 * finds none of the library's frames on its stack. All signals must be blocked. */
_Noreturn void arch_enter_handler(const struct delivery *delivery, int sig);

/* The instruction in arch_enter_handler() at which the signals that were pending arrive. */
extern __attribute__((visibility("hidden"))) const char arch_handler_unblocked[];

#endif
