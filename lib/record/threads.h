/* threads.h - the state that the library keeps for each thread.
 * It is never freed: when a thread ends, its state and trees pass to the next one that starts. */
#ifndef LIB_RECORD_THREADS_H
#define LIB_RECORD_THREADS_H

#include "lib/record/recorder.h"
#include "lib/signals/masks.h"

struct thread {
	struct thread *next, *next_spare;
	_Atomic int tid; /* 0 while no thread has this state */
	_Atomic pthread_t handle;
	_Atomic uint32_t labels;
	uint32_t number;
	unsigned destructor_rounds;
	struct stack_bounds stack;
	void *signal_stack;
	struct recorder *recorders[MODE_COUNT];

	/* From pthread_create() to the new thread. */
	void *routine, *argument;
	struct hidden_signals hidden;
};

/* Null in a thread that the library has not met, or whose destructors have run. */
extern HIDDEN THREAD_LOCAL struct thread *threads_self;

extern HIDDEN struct thread *_Atomic threads_all;

/* How many threads this profile has had. Threads are numbered from 1 as they are created. */
extern HIDDEN _Atomic uint32_t threads_count;

/* Any thread may do this at any time. */
#define FOR_EACH_THREAD(thread) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
	for (struct thread *thread = load_acquire(&threads_all); thread; thread = thread->next)

/* `profiler` must be on. */
INLINE struct recorder *threads_recorder(const struct thread *thread, const struct profiler *profiler)
{
	return thread->recorders[profiler->index];
}

/* Both begin the calling thread. */
void threads_start(const void *on_stack);
void threads_after_fork(bool keep_trees);

/* Reserves state for a thread that the caller is about to create, and counts that thread as running. Returns
 * NULL without memory. The new thread passes the state to threads_begin(), with all signals blocked. If the
 * thread could not be created, the caller passes the state to threads_cancel(). */
struct thread *threads_announce(void);
void threads_begin(struct thread *thread, const struct thread_origin *origin);
void threads_cancel(struct thread *thread);

/* For a hook: the calling thread's state, or a borrowed one, or NULL without memory. A thread that glibc
 * started for itself is adopted if `may_adopt`. Follow with threads_put_back(). Keeps errno. */
struct thread *threads_for_hook(bool may_adopt);
void threads_put_back(struct thread *thread);

/* State that belongs to no thread, for what cannot be charged to one. */
struct thread *threads_reserve(void);

/* The host's threads that are running or about to. */
unsigned threads_running(void);

#endif
