/* recorder.c - the slow path into a recorder, and the pausing, freezing and resetting of all recorders. */
#include "lib/record/recorder.h"

#include "lib/base/lock.h"
#include "lib/base/sys.h"
#include "lib/process/process.h"
#include "lib/record/axis.h"
#include "lib/record/dump_lock.h"
#include "lib/record/threads.h"
#include "lib/signals/altstack.h"

enum { FREEZE_ROUNDS = 1000, HOOK_FRAME_BYTES = 512, STACK_SLACK_BYTES = 2 * SYS_PAGE };

HOT_DATA _Atomic unsigned recorder_flags;

bool recorder_is_in_hook(void)
{
	FOR_EACH_PROFILER(profiler) {
		if (threads_self && load_relaxed(&threads_recorder(threads_self, profiler)->busy))
			return true;
	}
	return false;
}

static void reset_locked(void *unused)
{
	(void)unused;
	recorder_freeze();
	PROFILERS_CALL(settle, false);
	profilers_reset(false);
	recorder_thaw();
}

void recorder_reset(void)
{
	if (recorder_is_in_hook())
		recorder_flags |= RECORDER_RESET_DUE;
	else
		dump_lock_run(reset_locked, NULL);
}

/* Returns whether a busy recorder may be entered all the same. A signal handler that has interrupted a hook
 * runs well below that hook's frame, or on another stack. If the caller is on the same stack and not below
 * it, the handler has left by longjmp(), and that hook will never finish. */
static bool reclaim_from_abandoned_hook(struct recorder *recorder)
{
	const struct stack_bounds *stack = &recorder->thread->stack;
	uintptr_t sp = arch_sp(), earlier = recorder->busy;

	if (earlier + STACK_SLACK_BYTES < stack->low || sp >= stack->high ||
	    sp + HOOK_FRAME_BYTES < earlier || altstack_may_be_hosts(sp))
		return false;
	if (*single_threaded)
		lock_forget_all();
	walk_forget(&recorder->walk);
	return true;
}

bool recorder_enter_slowly(struct recorder *recorder, enum event_kind kind)
{
	if (recorder->busy) {
		profiler_lose(recorder->profiler, LOSS_INTERRUPTED, 1);
		if (!reclaim_from_abandoned_hook(recorder))
			return false;
	}
	for (unsigned rounds = 0;;) {
		recorder->busy = arch_sp();

		unsigned flags = recorder_flags & kind;

		if (!flags)
			return true;
		recorder->busy = 0;
		if (flags & RECORDER_PAUSED)
			return false;
		if (flags & RECORDER_RESET_DUE) {
			if (atomic_fetch_and(&recorder_flags, ~(unsigned)RECORDER_RESET_DUE) &
			    RECORDER_RESET_DUE)
				dump_lock_run(reset_locked, NULL);
		} else if (!lock_backoff(&rounds)) {
			recorder_thaw(); /* the dump may be waiting for this very thread to read it */
		}
	}
}

void recorder_count(struct recorder *recorder, struct path *path, uint64_t amount)
{
	uint32_t id = recorder_record(recorder, path);

	if (!id) {
		profiler_lose(recorder->profiler, LOSS_NO_MEMORY, 1);
		return;
	}

	struct tally *tally = profiler_record(recorder->profiler, id);

	tally->count++;
	tally->amount += amount;
	if (recorder->profiler->counters->timing != TIMING_NONE)
		axis_note(recorder->profiler, id, axis_age_ns());
}

void recorder_set_paused(bool paused)
{
	if (paused)
		recorder_flags |= RECORDER_PAUSED;
	else
		recorder_flags &= ~(unsigned)RECORDER_PAUSED;
}

bool recorder_freeze(void)
{
	unsigned rounds = 0;

	recorder_flags |= RECORDER_FROZEN;
	if (*single_threaded)
		return true;
	sys_sleep_ns(RECORDER_STORE_DRAIN_NS);
	FOR_EACH_THREAD(thread) {
		FOR_EACH_PROFILER(profiler) {
			while (thread != threads_self && threads_recorder(thread, profiler)->busy &&
			       rounds < FREEZE_ROUNDS)
				lock_backoff(&rounds);
		}
	}
	return rounds < FREEZE_ROUNDS;
}

void recorder_wait_for_python(void)
{
	unsigned rounds = 0;

	if (*single_threaded)
		return;
	sys_sleep_ns(RECORDER_STORE_DRAIN_NS);
	FOR_EACH_THREAD(thread) {
		FOR_EACH_PROFILER(profiler) {
			struct python_stack *stack = &threads_recorder(thread, profiler)->python;

			while (thread != threads_self && stack->is_reading && rounds < FREEZE_ROUNDS)
				lock_backoff(&rounds);
			if (rounds == FREEZE_ROUNDS) /* a fault, a fork or a longjmp() has cut a read short */
				python_stack_done(stack);
		}
	}
}

void recorder_thaw(void)
{
	recorder_flags &= ~(unsigned)RECORDER_FROZEN;
}
