/* guess.h - the checks on a step that no unwind table backs, and the list of the sites that have needed one.
 * Signal-safe. */
#ifndef LIB_UNWIND_GUESS_H
#define LIB_UNWIND_GUESS_H

#include "lib/unwind/sites.h"

/* Whether `pc`, which need not be a valid address, follows a call. */
bool guess_follows_call(uintptr_t pc);

/* Whether a function may return to `pc`: it follows a call, or is the signal trampoline. */
bool guess_may_return_to(uintptr_t pc);

void guess_note(uint32_t site);

/* Visits the sites that have been noted: pass 0 to begin. Returns 0 at the end. */
uint32_t guess_next(uint32_t site);

#endif
