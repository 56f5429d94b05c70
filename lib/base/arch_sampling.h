/* arch_sampling.h - what depends on the CPU in making sense of a thread that did not stop for a sample: it
 * was in the kernel, is blocked, or has left only a few registers. Signal-safe. */
#ifndef LIB_BASE_ARCH_SAMPLING_H
#define LIB_BASE_ARCH_SAMPLING_H

#include "lib/base/arch.h"

/* Whether the thread entered the kernel by a system call or a fault, and not by an interrupt. */
bool arch_came_from_kernel(const ucontext_t *context);

/* Whether the thread's next instruction is the system call `number`. */
bool arch_is_at_call(const ucontext_t *context, long number);

/* Moves it past that instruction, as if the call had returned `result`. */
void arch_skip_call(ucontext_t *context, long result);

/* The registers to ask of a perf event, and the position that a sample's copies of them stand for. */
uint64_t arch_perf_registers(void);
struct position arch_perf_position(const uint64_t *registers);

/* The least distance from sp up to fp in the function that begins at `start` and has got to `pc`, given that
 * it has saved `saved_bytes` of registers below fp. */
uintptr_t arch_least_frame(uintptr_t start, uintptr_t pc, uintptr_t saved_bytes);

/* Whether that function has since moved sp by an amount that the code does not say. */
bool arch_frame_varies(uintptr_t start, uintptr_t pc);

/* Whether `pc` follows a call. *target is where that has led, beyond any PLT, or 0 if the code does not say.
 * Both addresses may be wild. */
bool arch_follows_call(uintptr_t pc, uintptr_t *target);

#endif
