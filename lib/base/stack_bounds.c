/* stack_bounds.c - finds the bounds of a thread's stack without pthread_getattr_np(), which allocates. */
#include "lib/base/stack_bounds.h"

#include "lib/base/sys.h"

#include <sys/auxv.h>
#include <sys/mman.h>

/* The kernel leaves a gap below a stack that can grow, so mapped memory that adjoins the main stack is part
 * of it. This is the furthest that the main stack is followed. */
#define MAX_MAIN_STACK (UINT64_C(1) << 36)

static uintptr_t page_size;

void stack_of_main_thread(struct stack_bounds *stack, const void *on_stack)
{
	page_size = getauxval(AT_PAGESZ);
	stack->high = round_up((uintptr_t)on_stack + sizeof(void *), page_size);
	stack->low = stack->high - page_size;
	stack->floor = stack->high > MAX_MAIN_STACK ? stack->high - MAX_MAIN_STACK : page_size;
}

void stack_from_attributes(struct stack_bounds *stack, const pthread_attr_t *attributes)
{
	pthread_attr_t defaults;
	void *base = NULL;
	size_t size = 0;

	if (attributes)
		pthread_attr_getstack(attributes, &base, &size);

	/* Unless the host has supplied the stack's memory, glibc reports a stack that ends at address 0. */
	uintptr_t high = (uintptr_t)base + size;

	pthread_attr_init(&defaults);
	pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
	pthread_attr_destroy(&defaults);
	*stack = (struct stack_bounds){ .low = high - size, .high = high };
}

/* glibc puts the thread's descriptor at the top of its stack, at most an alignment below the end. */
void stack_of_new_thread(struct stack_bounds *stack)
{
	uintptr_t descriptor = (uintptr_t)pthread_self(), size = stack->high - stack->low;
	uintptr_t low = stack->high ? stack->low : round_up(descriptor, page_size) + page_size - size;
	uintptr_t here = (uintptr_t)__builtin_frame_address(0);

	*stack = low <= here && here < descriptor && descriptor - low <= size
			 ? (struct stack_bounds){ .low = low, .high = descriptor }
			 : (struct stack_bounds){ 0 };
}

bool stack_has_grown_to(struct stack_bounds *stack, uintptr_t sp)
{
	uintptr_t low = sp & -page_size;

	if (!stack->floor || sp < stack->floor || sp >= stack->low)
		return false;
	if (SYS(msync, low, stack->low - low, MS_ASYNC) == 0) {
		stack->low = low;
		return true;
	}
	if (stack->low - low > UINT64_C(1) << 27 && SYS(msync, low, page_size, MS_ASYNC) == 0)
		stack->floor = low + page_size; /* another mapping, which the stack cannot pass */
	return false;
}
