/* thread_hooks.c - the hooks through which the host creates and names its threads. */
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/record/labels.h"
#include "lib/record/threads.h"

#include <threads.h>

/* Returns the state for a new thread, or NULL if that thread has to start unprofiled. */
static struct thread *prepare(const pthread_attr_t *attributes, void *routine, void *argument)
{
	struct thread *thread = process.profiled ? threads_announce() : NULL;

	if (thread) {
		thread->routine = routine;
		thread->argument = argument;
		thread->hidden = masks_hidden;
		stack_from_attributes(&thread->stack, attributes);
	}
	return thread;
}

static NOINLINE void begin(struct thread *thread, struct position caller)
{
	uint64_t mask = sys_block_signals();

	stack_of_new_thread(&thread->stack);
	threads_begin(thread, &(struct thread_origin){ caller, (uintptr_t)thread->routine, false });
	masks_thread_begin(thread->hidden, mask);
}

/* These two end in a tail call, so that the host's stack holds no frame of the library's. */
static void *run_pthread(void *state)
{
	struct thread *thread = state;

	begin(thread, ARCH_CALLER());
	return ((void *(*)(void *))thread->routine)(thread->argument);
}

static int run_thrd(void *state)
{
	struct thread *thread = state;

	begin(thread, ARCH_CALLER());
	return ((thrd_start_t)thread->routine)(thread->argument);
}

EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
			  void *argument)
{
	struct thread *thread = prepare(attributes, (void *)routine, argument);

	if (!thread)
		return NEXT(pthread_create)(handle, attributes, routine, argument);

	int rc = NEXT(pthread_create)(handle, attributes, run_pthread, thread);

	if (rc != 0)
		threads_cancel(thread);
	return rc;
}

EXPORT int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
	struct thread *thread = prepare(NULL, (void *)routine, argument);

	if (!thread)
		return NEXT(thrd_create)(handle, routine, argument);

	int rc = NEXT(thrd_create)(handle, run_thrd, thread);

	if (rc != thrd_success)
		threads_cancel(thread);
	return rc;
}

/* A thread that has not begun yet will find its new name by itself. */
EXPORT int pthread_setname_np(pthread_t handle, const char *name)
{
	int rc = NEXT(pthread_setname_np)(handle, name);

	FOR_EACH_THREAD(thread) {
		uint32_t old = thread->labels; /* the thread itself may be entering a region */

		while (rc == 0 && pthread_equal(thread->handle, handle) &&
		       !atomic_compare_exchange_weak(&thread->labels, &old, labels_rename(old, name)))
			continue;
	}
	return rc;
}
