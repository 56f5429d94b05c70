/* stack_bounds.h - tells a stack walk which memory it may read without testing it first. One thread owns a
 * struct stack_bounds. Signal-safe unless noted. */
#ifndef LIB_BASE_STACK_BOUNDS_H
#define LIB_BASE_STACK_BOUNDS_H

#include "lib/base/base.h"

#include <pthread.h>

/* The part of a thread's own stack that is known to be mapped, or an empty range if that is unknown. The main
 * thread's range grows, at most down to `floor`; other threads have a floor of 0. */
struct stack_bounds {
	uintptr_t low, high, floor;
};

/* `on_stack` is an address on the main thread's stack above all its frames, such as argv. */
void stack_of_main_thread(struct stack_bounds *stack, const void *on_stack);

/* The bounds of another thread take two steps: its creator calls the first, since only it knows the size, and
 * the new thread calls the second, since only it knows the address. Neither is signal-safe. */
void stack_from_attributes(struct stack_bounds *stack, const pthread_attr_t *attributes);
void stack_of_new_thread(struct stack_bounds *stack);

/* The slow path of stack_limit(). Extends the main thread's range if all from `sp` up is mapped. */
bool stack_has_grown_to(struct stack_bounds *stack, uintptr_t sp);

/* Returns an address up to which everything from `sp` on can be read. On a coroutine's stack or an alternate
 * stack that is `sp` itself, and the caller has to test each page. */
INLINE uintptr_t stack_limit(struct stack_bounds *stack, uintptr_t sp)
{
	return likely(sp - stack->low < stack->high - stack->low) || stack_has_grown_to(stack, sp)
		       ? stack->high
		       : sp;
}

#endif
