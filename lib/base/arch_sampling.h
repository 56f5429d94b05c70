/* arch_sampling.h - the CPU's part in sampling a thread for which there is no plain signal context in user
 * code: the thread was in the kernel, it is blocked, or perf has saved only a few of its registers.
 * Signal-safe. */
#ifndef LIB_BASE_ARCH_SAMPLING_H
#define LIB_BASE_ARCH_SAMPLING_H

#include "lib/base/arch.h"

/* Whether the thread entered the kernel by a system call or a fault, and not by an interrupt. */
bool arch_came_from_kernel(const ucontext_t *context);

/* Whether the signal has interrupted a system call, which is to be restarted or has failed with EINTR. */
bool arch_was_waiting(const ucontext_t *context);

/* If the thread may be about to run the first instruction of a signal handler, returns the context that this
 * signal has interrupted, and otherwise NULL. *sig is set to the signal, whose action the caller must check,
 * or to 0 in arch_enter_handler(), where there is no doubt. */
const ucontext_t *arch_context_before_handler(const ucontext_t *context, int *sig);

/* Whether the thread's next instruction is the system call `number`. */
bool arch_is_at_call(const ucontext_t *context, long number);

/* Moves the thread past that instruction, as if the system call had returned `result`. */
void arch_skip_call(ucontext_t *context, long result);

/* The first gives sample_regs_user for a perf event. The second makes a position from a sample's copies of
 * those registers. */
uint64_t arch_perf_registers(void);
struct position arch_perf_position(const uint64_t *registers);

/* Returns the least possible distance from sp up to fp in the function that begins at `start` and has reached
 * `pc`, given that it has saved `saved_bytes` of registers below fp. */
uintptr_t arch_least_frame(uintptr_t start, uintptr_t pc, uintptr_t saved_bytes);

/* Whether that function may have moved sp by an amount that is known only at run time, as alloca() does. */
bool arch_frame_varies(uintptr_t start, uintptr_t pc);

/* Whether the instruction before `pc` is a call. *target is set to the function called, beyond any PLT entry,
 * or to 0 if the code does not say. Neither `pc` nor *target need be a valid address. */
bool arch_follows_call(uintptr_t pc, uintptr_t *target);

#endif
