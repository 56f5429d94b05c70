#include "lib/core/recorder.h"

#include "lib/base/lock.h"
#include "lib/base/sys.h"
#include "lib/core/threads.h"

enum { SETTLE_NS = 50000, FREEZE_ROUNDS = 1000 };

_Atomic unsigned recorder_holds;

bool recorder_enter_slowly(struct recorder *recorder, enum profiler_id id, enum event_kind kind)
{
	if (recorder->busy) {
		profilers_lose(id, LOSS_INTERRUPTED, 1);
		return false;
	}
	for (unsigned rounds = 0;;) {
		recorder->busy = true;

		unsigned holds = recorder_holds & kind;

		if (!holds)
			return true;
		recorder->busy = false;
		if (holds & HOLD_PAUSED)
			return false;
		if (!lock_be_patient(&rounds)) /* the dump may be waiting for this very thread to read it */
			recorder_thaw();
	}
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
	if (*lock_alone)
		return;

	/* Hooks have no fence between raising `busy` and reading the holds. This outlasts any store buffer.
	 */
	sys_sleep_ns(SETTLE_NS);
	FOR_EACH_THREAD(thread) {
		FOR_EACH_PROFILER(id) {
			while (thread != threads_self && thread->recorders[id]->busy &&
			       rounds < FREEZE_ROUNDS)
				lock_be_patient(&rounds);
		}
	}
}

void recorder_thaw(void)
{
	recorder_holds &= ~(unsigned)HOLD_FROZEN;
}
