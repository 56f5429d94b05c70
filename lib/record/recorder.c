#include "lib/record/recorder.h"

#include "lib/base/lock.h"
#include "lib/base/sys.h"
#include "lib/record/dump_lock.h"
#include "lib/record/threads.h"
#include "lib/signals/altstack.h"

enum { SETTLE_NS = 50000, FREEZE_ROUNDS = 1000, HOOK_FRAME_BYTES = 512, STACK_SLACK_BYTES = 2 * SYS_PAGE };

_Atomic unsigned recorder_holds;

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
		recorder_holds |= HOLD_RESET_DUE;
	else
		dump_lock_run(reset_locked, NULL);
}

/* A signal handler that has interrupted a hook runs well below it, or on another stack. If we are not below
 * it on its own stack, the handler has left by longjmp() and that hook will never finish. */
static bool take_over(struct recorder *recorder)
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
		if (!take_over(recorder))
			return false;
	}
	for (unsigned rounds = 0;;) {
		recorder->busy = arch_sp();

		unsigned holds = recorder_holds & kind;

		if (!holds)
			return true;
		recorder->busy = 0;
		if (holds & HOLD_PAUSED)
			return false;
		if (holds & HOLD_RESET_DUE) {
			if (atomic_fetch_and(&recorder_holds, ~(unsigned)HOLD_RESET_DUE) & HOLD_RESET_DUE)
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
}

void recorder_set_paused(bool paused)
{
	if (paused)
		recorder_holds |= HOLD_PAUSED;
	else
		recorder_holds &= ~(unsigned)HOLD_PAUSED;
}

void recorder_freeze(void)
{
	unsigned rounds = 0;

	recorder_holds |= HOLD_FROZEN;
	if (*single_threaded)
		return;

	/* Hooks have no fence between raising `busy` and reading the holds. This outlasts any store buffer.
	 */
	sys_sleep_ns(SETTLE_NS);
	FOR_EACH_THREAD(thread) {
		FOR_EACH_PROFILER(profiler) {
			while (thread != threads_self && threads_recorder(thread, profiler)->busy &&
			       rounds < FREEZE_ROUNDS)
				lock_backoff(&rounds);
		}
	}
}

void recorder_thaw(void)
{
	recorder_holds &= ~(unsigned)HOLD_FROZEN;
}
