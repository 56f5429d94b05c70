/* altstack.h - the alternate stack on which the library's signals arrive. Signal-safe.
 *
 * Each thread has an alternate stack of the library's, so a sample needs no room on a tiny stack, and a stack
 * overflow still leaves a dump. The stack that the host sets with sigaltstack() is only remembered, since it
 * may be too small for a sample, or already freed. The frame of a signal for one of the host's handlers is
 * moved to where the kernel would have put it. */
#ifndef LIB_SIGNALS_ALTSTACK_H
#define LIB_SIGNALS_ALTSTACK_H

#include "lib/base/arch.h"
#include "lib/base/stack_bounds.h"

/* Both are called on the thread itself, with signals blocked. *memory is the alternate stack that an earlier
 * thread has left, or NULL. The first allocates it if need be, and the second sets it to NULL if it cannot be
 * reused. `bounds` are those of the thread's own stack, and the pointer is kept. */
void altstack_thread_begin(void **memory, struct stack_bounds *bounds);
void altstack_thread_end(void **memory);

/* Called for each action that the host sets, in order to recognise the Go runtime. */
void altstack_note_action(int sig, const struct sigaction *action);

/* Whether the caller is on the library's alternate stack, with at least `bytes` left. */
bool altstack_has_room(size_t bytes);

/* Whether `sp` is on the stack that altstack_thread_begin() has stored in `memory`. */
bool altstack_is_ours(const void *memory, uintptr_t sp);

/* Whether `sp` may be on the host's alternate stack, which can lie inside the thread's own. */
bool altstack_may_be_hosts(uintptr_t sp);

/* Moves the signal's frame to the stack on which the kernel would have run the host's handler.
 * `wants_alternate` is that handler's SA_ONSTACK. Returns false if the frame does not fit there. */
bool altstack_place_frame(struct delivery *delivery, bool wants_alternate);

#endif
