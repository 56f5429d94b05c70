/* hook.h - the way into the calling thread's recorder, for hooks that keep no pointer to it. Signal-safe. */
#ifndef LIB_RECORD_HOOK_H
#define LIB_RECORD_HOOK_H

#include "lib/record/threads.h"

/* Returns the calling thread's recorder for `profiler`, and hook_leave() must then follow. Returns NULL if
 * the event is not to be recorded: the profiler is not active, recording is paused, or the event has been
 * counted as lost. */
INLINE struct recorder *hook_enter(struct profiler *profiler, enum event_kind kind)
{
	if (!profiler->is_active)
		return NULL;

	struct thread *thread = threads_for_hook(false);

	if (!thread) {
		profiler_lose(profiler, LOSS_NO_MEMORY, 1);
		return NULL;
	}
	if (recorder_enter(threads_recorder(thread, profiler), kind))
		return threads_recorder(thread, profiler);
	threads_put_back(thread);
	return NULL;
}

INLINE void hook_leave(struct recorder *recorder)
{
	recorder_leave(recorder);
	threads_put_back(recorder->thread);
}

#endif
