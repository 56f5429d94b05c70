/* recorder.h - one thread's tree for one profiler, and the way into a hook's bookkeeping. Signal-safe. */
#ifndef LIB_RECORD_RECORDER_H
#define LIB_RECORD_RECORDER_H

#include "lib/record/profiler.h"
#include "lib/unwind/walk.h"

struct recorder {
	_Atomic uintptr_t busy; /* the stack pointer of the hook that is inside, or 0 */
	struct pool_run records;
	struct thread *thread;
	struct walk walk;
	struct profiler *profiler;
};

enum { RECORDER_PAUSED = 1, RECORDER_FROZEN = 2, RECORDER_RESET_DUE = 4 };

extern HIDDEN _Atomic unsigned recorder_flags;

/* What pausing means for an event: the release of something that was recorded must still be followed. */
enum event_kind {
	EVENT_NEW = RECORDER_PAUSED | RECORDER_FROZEN | RECORDER_RESET_DUE,
	EVENT_RELEASE = RECORDER_FROZEN | RECORDER_RESET_DUE
};

bool recorder_enter_slowly(struct recorder *recorder, enum event_kind kind);

/* Returns whether the event is to be recorded; if so, recorder_leave() must follow. It waits while a dump
 * is being written. Between the two, a hook must not call the host's code. */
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

/* The id of the record of `path`, made if need be; 0 if either could not be made. */
INLINE uint32_t recorder_record(struct recorder *recorder, struct path *path)
{
	if (unlikely(!path))
		return 0;
	if (unlikely(!path->record)) {
		path->record = pool_take(recorder->profiler->records, &recorder->records,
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

/* Whether the calling thread, or the code that its signal handler has interrupted, is inside a hook's
 * bookkeeping. */
bool recorder_is_in_hook(void);

void recorder_set_paused(bool paused);

/* Forgets all that was recorded: at once, or if a hook was interrupted, at the door of the next. */
void recorder_reset(void);

/* Holds other threads at the door of their next hook, so that the records are those of one moment.
 * Neither side waits for more than a few seconds, after which records are read as they change. */
void recorder_freeze(void);
void recorder_thaw(void);

#endif
