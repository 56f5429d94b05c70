/* fault_guard.h - lets the library survive a fault while it reads the host's objects. Such faults happen
 * because libunwind trusts the register numbers and divisors in unwind tables, and because a library that is
 * overwritten on disk loses its pages. Signal-safe. */
#ifndef LIB_BASE_FAULT_GUARD_H
#define LIB_BASE_FAULT_GUARD_H

#include "lib/base/base.h"

/* True while a sample handler runs with the mask that fault_guard_open() would set, which saves two system
 * calls. */
extern HIDDEN THREAD_LOCAL bool fault_guard_mask_is_set;

/* Blocks all signals but the faults. Returns the mask for fault_guard_close(). Pairs may nest. */
uint64_t fault_guard_open(void);
void fault_guard_close(uint64_t mask);

/* Runs `work`, and returns false if it faulted. It must be called between fault_guard_open() and
 * fault_guard_close(), and calls may nest. A signal handler must not have switched away from the alternate
 * stack, since the kernel would put the fault's frame there, over the handler's own. */
bool fault_guard_run(void (*work)(void *), void *argument);

/* Whether the calling thread is between fault_guard_open() and fault_guard_close(). */
bool fault_guard_is_open(void);

/* The handler of a fault calls this. Inside fault_guard_run(), it does not return, and that call returns
 * false. Elsewhere it does nothing. */
void fault_guard_escape(void);

#endif
