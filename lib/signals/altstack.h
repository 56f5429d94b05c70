/* altstack.h - the stack on which signals arrive. Signal-safe.
 *
 * The kernel always has an alternate stack of ours, so a sample needs no room on a tiny stack, and a stack
 * overflow still leaves a dump. The host's own is only remembered: it may be too small for a sample, or
 * already freed. Signals for the host's handlers are moved to where the kernel would have put them. */
#ifndef LIB_SIGNALS_ALTSTACK_H
#define LIB_SIGNALS_ALTSTACK_H

#include "lib/base/arch.h"
#include "lib/base/stack_bounds.h"

/* Both are called on the thread itself, with signals blocked. *memory is the stack that an earlier thread has
 * left, or NULL; it is taken or given up as needed. `bounds` are those of the thread's own stack, and are
 * kept. */
void altstack_thread_begin(void **memory, struct stack_bounds *bounds);
void altstack_thread_end(void **memory);

/* The host has set this action. */
void altstack_note_action(int sig, const struct sigaction *action);

/* Whether the caller is on our signal stack, with that much left. */
bool altstack_has_room(size_t bytes);

/* Whether `sp` is on the stack that altstack_thread_begin() has stored in `memory`. */
bool altstack_is_ours(const void *memory, uintptr_t sp);

/* Whether `sp` may be on the host's alternate stack, which can lie inside the thread's own. */
bool altstack_may_be_hosts(uintptr_t sp);

/* Returns false if the frame does not fit where it belongs. */
bool altstack_place_frame(struct delivery *delivery, bool wants_alternate);

#endif
