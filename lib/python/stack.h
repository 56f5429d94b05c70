/* stack.h - reads the frames that Python is running in one thread. It needs neither the GIL nor a profile
 * function: a thread's frames hold still while that thread is in a hook or a signal handler, or is blocked.
 *
 * They are not always in order, though. The interpreter publishes some records before it has filled them, a
 * greenlet's switch copies the C stack, and a thread's state may have been freed by another. So every word is
 * read by peek(), and only live code objects are believed. Signal-safe; a struct python_stack serves one call
 * at a time. */
#ifndef LIB_PYTHON_STACK_H
#define LIB_PYTHON_STACK_H

#include "lib/loader/objects.h"
#include "lib/python/code_sites.h"

#include <pthread.h>

struct python_frame {
	uintptr_t anchor; /* in the outermost of the frames that share one, and otherwise 0; see layout.h */
	uint32_t site;
	uint32_t native; /* the depth of the native frame that runs it, which placing.c finds */
};

/* Starts as zeros. */
struct python_stack {
	struct python_frame *frames; /* innermost first */
	uint32_t count, capacity;
	uint64_t hash;            /* of the sites, and of where the anchors are among them */
	_Atomic bool is_reading;  /* see python_hold() */
	uint64_t reads, failures; /* of threads that were in Python */
	struct site_memo *memo;
	uint64_t memo_deaths; /* the code_death_count for which it is valid */
	struct code_bookmark bookmark;
};

/* These read the frames of the calling thread, and of another one, which needs fault_guard_run(). They return
 * whether there are any; if not, the count is 0. An anchor in `unready` may not have been filled in yet. The
 * caller has done what peek() asks for. The interpreter stays loaded until python_stack_done(), which must
 * follow. */
bool python_stack_read(struct python_stack *stack, struct address_range unready);
bool python_stack_read_other(struct python_stack *stack, pthread_t thread);

INLINE void python_stack_done(struct python_stack *stack)
{
	store_release(&stack->is_reading, false);
}

#endif
