/* stack_bounds.h - which memory a walk may read. One thread owns a struct stack_bounds. Signal-safe. */
#ifndef LIB_BASE_STACK_BOUNDS_H
#define LIB_BASE_STACK_BOUNDS_H

#include "lib/base/base.h"

#include <pthread.h>

/* The part of a thread's own stack that is known to be mapped; empty if unknown.
 * The main thread's grows, at most down to `floor`. */
struct stack_bounds {
	uintptr_t low, high, floor;
};

void stack_of_main_thread(struct stack_bounds *stack, const void *on_stack);

/* Two steps, as the creator knows the size and only the new thread its place. Not signal-safe. */
void stack_from_attributes(struct stack_bounds *stack, const pthread_attr_t *attributes);
void stack_of_new_thread(struct stack_bounds *stack);

bool stack_has_grown_to(struct stack_bounds *stack, uintptr_t sp);

/* Everything from `sp` up to the result can be read. On a coroutine's or a signal stack that is nothing,
 * and each page has to be tried. */
INLINE uintptr_t stack_limit(struct stack_bounds *stack, uintptr_t sp)
{
	return likely(sp - stack->low < stack->high - stack->low) || stack_has_grown_to(stack, sp)
		       ? stack->high
		       : sp;
}

#endif
