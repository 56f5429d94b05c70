/* fault_guard.h - survives a fault while reading the host's objects. libunwind trusts register numbers and
 * divisors in unwind tables, and a library that is overwritten on disk loses its pages. Signal-safe. */
#ifndef LIB_BASE_FAULT_GUARD_H
#define LIB_BASE_FAULT_GUARD_H

#include "lib/base/base.h"

/* True while a sample is being taken with the very mask that fault_guard_open() would set. */
extern HIDDEN THREAD_LOCAL bool fault_guard_mask_is_set;

/* Blocks all signals but the faults. Returns the mask for fault_guard_close(). Pairs may nest. */
uint64_t fault_guard_open(void);
void fault_guard_close(uint64_t mask);

/* Between those two. Returns false if `work` faulted. Calls may nest. The caller must not have switched away
 * from the signal stack, where the fault would overwrite its frames. */
bool fault_guard_run(void (*work)(void *), void *argument);

/* Whether the calling thread is between fault_guard_open() and fault_guard_close(). */
bool fault_guard_is_open(void);

/* For the handler of a fault. Inside fault_guard_run() it makes that call return false, and does not return.
 */
void fault_guard_escape(void);

#endif
