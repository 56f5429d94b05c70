/* thread_hooks.c - the hooks through which the host creates and names its threads. */
#include "lib/lifecycle/checkpoints.h"
#include "lib/loader/exports.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/record/labels.h"
#include "lib/record/threads.h"

#include <threads.h>

/* Returns the state for a new thread, or NULL if that thread has to start unprofiled. The kernel looks at a
 * thread's CPU timer only at a tick, and on a busy core short threads may all run between two ticks. So a
 * checkpoint may be due that no signal would start. */
static struct thread *prepare(const pthread_attr_t *attributes, void *routine, void *argument)
{
	if (!process.profiled)
		return NULL;
	checkpoints_poll();

	struct thread *thread = threads_announce();

	if (thread) {
		thread->routine = routine;
		thread->argument = argument;
		thread->hidden = masks_hidden;
		stack_from_attributes(&thread->stack, attributes);
	}
	return thread;
}

static USED void *begin(struct forwarded_call *call)
{
	struct thread *thread = (struct thread *)call->arguments[0];
	uint64_t mask = sys_block_signals();

	stack_of_new_thread(&thread->stack);
	threads_begin(thread, &(struct thread_origin){ call->caller, (uintptr_t)thread->routine, false });
	masks_thread_begin(thread->hidden, mask);
	call->arguments[0] = (uintptr_t)thread->argument;
	return thread->routine;
}

/* The start routine of the host's threads. It leaves no frame of the library's on their stacks. */
ARCH_FORWARDER(run_host_thread, begin);

static int hook_pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
			       void *argument)
{
	struct thread *thread = prepare(attributes, (void *)routine, argument);

	if (!thread)
		return NEXT(pthread_create)(handle, attributes, routine, argument);

	int rc = NEXT(pthread_create)(handle, attributes, (void *(*)(void *))run_host_thread, thread);

	if (rc != 0)
		threads_cancel(thread);
	return rc;
}
HOOK(core, pthread_create);

static int hook_thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
	struct thread *thread = prepare(NULL, (void *)routine, argument);

	if (!thread)
		return NEXT(thrd_create)(handle, routine, argument);

	int rc = NEXT(thrd_create)(handle, (thrd_start_t)run_host_thread, thread);

	if (rc != thrd_success)
		threads_cancel(thread);
	return rc;
}
HOOK(core, thrd_create);

/* A thread that has not begun yet will find its new name by itself. */
static int hook_pthread_setname_np(pthread_t handle, const char *name)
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
HOOK(core, pthread_setname_np);
