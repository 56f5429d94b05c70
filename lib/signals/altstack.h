/* altstack.h - the stack on which signals arrive. Signal-safe.
 *
 * The kernel always has an alternate stack of ours, so a sample needs no room on a tiny stack, and a stack
 * overflow still leaves a dump. The host's own is only remembered: it may be too small for a sample, or
 * already freed. Signals for the host's handlers are moved to where the kernel would have put them. */
#ifndef LIB_SIGNALS_ALTSTACK_H
#define LIB_SIGNALS_ALTSTACK_H

#include "lib/base/arch.h"

struct thread;

/* On the thread itself, with signals blocked. */
void altstack_thread_begin(struct thread *thread);
void altstack_thread_end(struct thread *thread);

/* The host has set this action. */
void altstack_note_action(int sig, const struct sigaction *action);

/* Whether the caller is on our signal stack, with that much left. */
bool altstack_has_room(size_t bytes);

/* Whether `sp` is on our signal stack for that thread. */
bool altstack_is_ours(const struct thread *thread, uintptr_t sp);

/* Whether `sp` may be on the host's alternate stack, which can lie inside the thread's own. */
bool altstack_may_be_hosts(uintptr_t sp);

/* Returns false if the frame does not fit where it belongs. */
bool altstack_place_frame(struct delivery *delivery, bool wants_alternate);

#endif
