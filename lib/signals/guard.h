/* guard.h - survives a fault while reading the host's objects. libunwind trusts register numbers and divisors
 * in unwind tables, and a library that is overwritten on disk loses its pages. Signal-safe. */
#ifndef LIB_SIGNALS_GUARD_H
#define LIB_SIGNALS_GUARD_H

#include <signal.h>
#include <stdbool.h>

/* Returns false if `work` faulted. Calls may nest. The caller has blocked all signals and later restores its
 * mask. It must not have switched away from the signal stack, where the fault would overwrite its frames. */
bool guard_run(void (*work)(void *), void *argument);

/* For the library's handler. Returns false if the signal is the host's to deal with. */
bool guard_catches(int sig, siginfo_t *info, ucontext_t *context);

#endif
