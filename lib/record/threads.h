/* threads.h - the state that the library keeps for each thread.
 * It is never freed: when a thread ends, its state and trees pass to the next one that starts. */
#ifndef LIB_RECORD_THREADS_H
#define LIB_RECORD_THREADS_H

#include "lib/record/recorder.h"
#include "lib/record/teams.h"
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
	struct thread_teams teams;

	/* The creator of a thread passes these to it; see lifecycle/thread_hooks.c. */
	void *routine, *argument;
	struct hidden_signals hidden;
};

/* Null in a thread that the library has not met, or whose destructors have run. */
extern HIDDEN THREAD_LOCAL struct thread *threads_self;

extern HIDDEN struct thread *_Atomic threads_all;

/* How many threads this profile has had. Threads are numbered from 1 as they are created. */
extern HIDDEN _Atomic uint32_t threads_count;

/* Visits all states, including those that no thread has at present. Any thread may do this at any time. */
#define FOR_EACH_THREAD(thread) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
	for (struct thread *thread = load_acquire(&threads_all); thread; thread = thread->next)

/* `profiler` must be on. */
INLINE struct recorder *threads_recorder(const struct thread *thread, const struct profiler *profiler)
{
	return thread->recorders[profiler->index];
}

/* These set up the calling thread as the first of a program, and as the only one in the child of a fork. */
void threads_start(const void *on_stack);
void threads_after_fork(bool keep_trees);

/* Reserves state for a thread that the caller is about to create, and counts that thread as running. Returns
 * NULL without memory. The new thread passes the state to threads_begin(), with all signals blocked. If the
 * thread could not be created, the caller passes the state to threads_cancel(). */
struct thread *threads_announce(void);
void threads_begin(struct thread *thread, const struct thread_origin *origin);
void threads_cancel(struct thread *thread);

/* Returns the calling thread's state for a hook, or NULL without memory. A thread without state borrows one.
 * If `may_adopt`, a thread that glibc started for itself keeps that state until it ends. threads_put_back()
 * must follow. errno is kept. */
struct thread *threads_for_hook(bool may_adopt);
void threads_put_back(struct thread *thread);

/* Returns state that belongs to no thread, for costs that cannot be charged to one, or NULL without
 * memory. */
struct thread *threads_reserve(void);

/* The number of the host's threads that are running or about to run. */
unsigned threads_running(void);

#endif
