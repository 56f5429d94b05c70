/* recorder.h - one thread's state for one profiler, and the guard around a hook's changes to it.
 * Signal-safe. */
#ifndef LIB_RECORD_RECORDER_H
#define LIB_RECORD_RECORDER_H

#include "lib/record/join.h"
#include "lib/record/profiler.h"

struct recorder {
	_Atomic uintptr_t busy; /* the stack pointer of the hook that has entered, or 0 */
	struct pool_run records;
	struct thread *thread;
	struct walk walk;
	struct profiler *profiler;
	struct python_stack python;
};

/* The bits of recorder_flags, which apply to all recorders. */
enum { RECORDER_PAUSED = 1, RECORDER_FROZEN = 2, RECORDER_RESET_DUE = 4 };

extern HIDDEN _Atomic unsigned recorder_flags;

/* Each kind of event is the set of flags that hold it back. A pause does not hold back a release, such as
 * free(), since the thing released may have been recorded before the pause. */
enum event_kind {
	EVENT_NEW = RECORDER_PAUSED | RECORDER_FROZEN | RECORDER_RESET_DUE,
	EVENT_RELEASE = RECORDER_FROZEN | RECORDER_RESET_DUE
};

bool recorder_enter_slowly(struct recorder *recorder, enum event_kind kind);

/* Returns whether the event is to be recorded; if so, recorder_leave() must follow. It waits while a dump is
 * being written. Between the two calls, a hook must not call the host's code. */
INLINE bool recorder_enter(struct recorder *recorder, enum event_kind kind)
{
	if (likely(!load_relaxed(&recorder->busy))) {
		store_relaxed(&recorder->busy, arch_sp());
		atomic_signal_fence(memory_order_seq_cst);
		if (likely(!(load_acquire(&recorder_flags) & kind)))
			return true;
		store_release(&recorder->busy, 0);
	}
	return recorder_enter_slowly(recorder, kind);
}

INLINE void recorder_leave(struct recorder *recorder)
{
	store_release(&recorder->busy, 0);
}

/* Whether recorder_walk() would add anything to the native stack. */
INLINE bool recorder_joins(struct recorder *recorder)
{
	return unlikely((int)load_relaxed(&python.is_on) | (int)load_relaxed(&join_is_needed)) &&
	       (load_relaxed(&python.is_on) || join_has_regions(recorder));
}

/* Returns the path of the calling thread's stack from a hook's caller on, with all that join.h adds. */
INLINE struct path *recorder_walk(struct recorder *recorder, struct position caller)
{
	if (unlikely((int)load_relaxed(&python.is_on) | (int)load_relaxed(&join_is_needed)))
		return join_from_call(recorder, caller.pc, caller.sp, caller.fp, false);
	return walk_from_call(&recorder->walk, caller);
}

/* Returns the id of the record of `path`, and makes the record if need be. Returns 0 if `path` is null or
 * there is no memory. */
INLINE uint32_t recorder_record(struct recorder *recorder, struct path *path)
{
	if (unlikely(!path))
		return 0;
	if (unlikely(!path->record)) {
		path->record = load_relaxed(&tree_node(path->node)->record)
				       ?: pool_take(recorder->profiler->records, &recorder->records,
						    recorder->profiler->record_bytes);
		store_release(&tree_node(path->node)->record, path->record);
	}
	return path->record;
}

/* For a profiler with the default record: adds one event of size `amount` to the first counter of `path`. If
 * `path` is null, or there is no memory for its record, the event counts as lost. */
void recorder_count(struct recorder *recorder, struct path *path, uint64_t amount);

INLINE bool recorder_is_paused(void)
{
	return load_relaxed(&recorder_flags) & RECORDER_PAUSED;
}

/* Whether the calling thread, or the code that its signal handler has interrupted, is between
 * recorder_enter() and recorder_leave(). */
bool recorder_is_in_hook(void);

void recorder_set_paused(bool paused);

/* Forgets all that was recorded. If a signal handler calls this inside a hook, the reset happens when the
 * next hook starts. */
void recorder_reset(void);

/* recorder_freeze() waits for other threads to leave their hooks, and makes them wait in recorder_enter()
 * until recorder_thaw(), so that the records are those of one moment. Neither side waits for more than a few
 * seconds, after which records are read while they change. The caller holds the dump lock.
 * recorder_freeze() returns false if it has given up waiting. */
bool recorder_freeze(void);
void recorder_thaw(void);

/* A hook has no fence between setting `busy` and its next load. So whoever has stored a flag for the hooks
 * must wait this long before it can trust `busy`, which is longer than any CPU keeps a store in its buffer.
 */
enum { RECORDER_STORE_DRAIN_NS = 50000 };

/* Follows python_hold(), and waits for the threads that are reading Python's frames, for a second at most. */
void recorder_wait_for_python(void);

#endif
