/* peek.h - reads words of the host's memory that may be unmapped, at the cost of a plain load. Signal-safe.
 *
 * Each such load has an entry in a table, and the handler of a fault skips an instruction that it finds
 * there. Unlike fault_guard_run(), this keeps no state that a signal handler of the host's could leave
 * dangling, so a hook can use it without blocking signals. */
#ifndef LIB_BASE_PEEK_H
#define LIB_BASE_PEEK_H

#include "lib/base/arch.h"
#include "lib/base/fault_guard.h"

/* Returns the word at `address`, or 0 if it cannot be read. Call it between peek_open() and peek_close(), or
 * between fault_guard_open() and fault_guard_close(). */
INLINE uintptr_t peek(uintptr_t address)
{
	uintptr_t value;

	__asm__ volatile(ARCH_PEEK
			 "\n2: .pushsection ipp_peeks, \"a\"; .balign 4; .long 1b - ., 2b - .; .popsection"
			 : "=&r"(value)
			 : "r"(address));
	return value;
}

/* Set while the host is known to have blocked the faults in this thread, where one would end the process. */
extern HIDDEN THREAD_LOCAL bool peek_faults_are_blocked;

/* These cost nothing unless the host has blocked the faults. They do not notice that the library itself has,
 * so a caller of sys_block_signals() needs fault_guard_open(). The result is for peek_close(). */
INLINE uint64_t peek_open(void)
{
	return unlikely(peek_faults_are_blocked) ? fault_guard_open() | UINT64_C(1) << (SIGKILL - 1) : 0;
}

INLINE void peek_close(uint64_t opened)
{
	if (unlikely(opened))
		fault_guard_close(opened);
}

/* The handler of a fault calls this. If peek() has caused it, moves `context` on and returns true. */
bool peek_recover(ucontext_t *context);

#endif
