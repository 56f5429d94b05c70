/* threads.c - gives state to a thread when it begins, and takes it back when the thread ends. */
#include "lib/record/threads.h"

#include "lib/base/arena.h"
#include "lib/base/lock.h"
#include "lib/base/sys.h"
#include "lib/process/process.h"
#include "lib/record/labels.h"
#include "lib/signals/altstack.h"
#include "lib/signals/signals.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sys/auxv.h>

THREAD_LOCAL struct thread *threads_self;
struct thread *_Atomic threads_all;
_Atomic uint32_t threads_count;

static THREAD_LOCAL uint32_t labels_at_end; /* not 0 once this thread's destructors have run */
static struct lock spare_lock;
static struct thread *spare;
static _Atomic unsigned running;
static pthread_key_t end_key;
static bool has_end_key;

static struct thread *create(void)
{
	struct thread *thread = arena_take(sizeof(*thread));

	if (!thread)
		return NULL;
	FOR_EACH_PROFILER(profiler) {
		struct recorder *recorder = arena_take(profiler->recorder_bytes);

		if (!recorder)
			return NULL;
		recorder->thread = thread;
		recorder->profiler = profiler;
		recorder->walk.stack = &thread->stack;
		recorder->walk.labels = &thread->labels;
		thread->recorders[profiler->index] = recorder;
	}
	thread->next = load_relaxed(&threads_all);
	while (!atomic_compare_exchange_weak(&threads_all, &thread->next, thread))
		continue;
	return thread;
}

struct thread *threads_reserve(void)
{
	struct thread *thread = NULL;

	if (lock_take(&spare_lock)) {
		thread = spare;
		if (thread)
			spare = thread->next_spare;
		lock_release(&spare_lock);
	}
	if (!thread && !(thread = create()))
		return NULL;
	thread->stack = (struct stack_bounds){ 0 };
	thread->labels = LABELS_NONE;
	thread->teams = (struct thread_teams){ .opened = thread->teams.opened };
	FOR_EACH_PROFILER(profiler)
		walk_forget(&threads_recorder(thread, profiler)->walk);
	return thread;
}

static void release(struct thread *thread)
{
	thread->tid = 0;
	thread->handle = 0;
	if (lock_take(&spare_lock)) {
		thread->next_spare = spare;
		spare = thread;
		lock_release(&spare_lock);
	}
}

void threads_begin(struct thread *thread, const struct thread_origin *origin)
{
	thread->handle = pthread_self();
	thread->tid = sys_tid();
	thread->labels = labels_of_thread(thread->number);
	thread->destructor_rounds = 0;
	threads_self = thread;
	if (has_end_key)
		pthread_setspecific(end_key, thread);
	altstack_thread_begin(&thread->signal_stack, &thread->stack);
	FOR_EACH_PROFILER(profiler) {
		if (profiler->thread_begin)
			profiler->thread_begin(threads_recorder(thread, profiler), origin);
	}
}

/* The destructor of end_key. It sets the key again in every round but the last, so that it does its work
 * after the host's own destructors. */
static void end(void *state)
{
	struct thread *thread = state;

	if (++thread->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
		pthread_setspecific(end_key, thread);
		return;
	}
	uint64_t mask = sys_block_signals();

	FOR_EACH_PROFILER(profiler) {
		if (profiler->thread_end)
			profiler->thread_end(threads_recorder(thread, profiler));
	}
	labels_at_end = labels_of_thread(thread->number);
	signals_take_last_samples(mask);
	altstack_thread_end(&thread->signal_stack);
	threads_self = NULL;
	release(thread);
	running--;
	sys_restore_signals(mask);
}

/* Begins a thread that did not come through threads_announce(). */
static void begin_unannounced(struct thread *thread, const struct thread_origin *origin)
{
	uint64_t mask = sys_block_signals();

	running++;
	thread->number = ++threads_count;
	threads_begin(thread, origin);
	sys_restore_signals(mask);
}

void threads_start(const void *on_stack)
{
	struct stack_bounds stack;
	struct thread *thread = threads_reserve();

	has_end_key = pthread_key_create(&end_key, end) == 0;
	stack_of_main_thread(&stack, on_stack);
	if (thread) {
		thread->stack = stack;
		begin_unannounced(
			thread, &(struct thread_origin){ .routine = getauxval(AT_ENTRY), .is_first = true });
	}
}

void threads_after_fork(bool keep_trees)
{
	struct thread *self = threads_self;

	spare = NULL;
	running = 0;
	FOR_EACH_THREAD(thread) {
		FOR_EACH_PROFILER(profiler) {
			struct recorder *recorder = threads_recorder(thread, profiler);

			if (thread != self)
				recorder->busy = 0;
			/* A signal handler that forks may return into a hook, whose tree must still be there.
			 */
			if (!recorder->busy && (thread != self || !keep_trees))
				walk_restart(&recorder->walk, keep_trees);
		}
		if (thread != self)
			release(thread);
	}
	if (!keep_trees)
		threads_count = 0;
	if (self || (!labels_at_end && (self = threads_reserve())))
		begin_unannounced(self, &(struct thread_origin){ .is_first = true });
}

struct thread *threads_for_hook(bool may_adopt)
{
	if (threads_self)
		return threads_self;

	int saved_errno = errno;
	struct thread *thread = threads_reserve();

	if (thread && labels_at_end)
		thread->labels = labels_at_end;
	else if (thread && may_adopt && !process_in_vfork_child())
		begin_unannounced(thread, &(struct thread_origin){ 0 });
	errno = saved_errno;
	return thread;
}

void threads_put_back(struct thread *thread)
{
	if (thread != threads_self)
		release(thread);
}

unsigned threads_running(void)
{
	return running;
}

struct thread *threads_announce(void)
{
	struct thread *thread = threads_reserve();

	if (thread) {
		running++;
		thread->number = ++threads_count;
	}
	return thread;
}

void threads_cancel(struct thread *thread)
{
	running--;
	release(thread);
}
