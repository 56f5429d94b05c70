/* traps.c - takes the samples that arrive as SIGTRAP, on the sampled thread itself. */
#include "lib/modes/perf/events.h"

#include "lib/base/sys.h"
#include "lib/signals/altstack.h"

#include <string.h>

/* The kernel's TRAP_PERF and TRAP_PERF_FLAG_ASYNC. */
enum { TRAP_CODE = 6, TRAP_WAS_BLOCKED = 1 };

/* What follows si_addr in a SIGTRAP from a perf event; glibc has no names for it. */
struct trap_info {
	uint64_t mark;
	uint32_t type, flags;
};

static struct trap_info trap_info_of(const siginfo_t *info)
{
	struct trap_info trap;

	memcpy(&trap, (const char *)info + offsetof(siginfo_t, si_addr) + sizeof(void *), sizeof(trap));
	return trap;
}

static bool owns(const siginfo_t *info)
{
	return info->si_code == TRAP_CODE && trap_info_of(info).mark == EVENTS_TRAP_MARK;
}

/* Charges all samples in the thread's trapping rings, with at most one walk for each state. A sample from the
 * library's own signal handlers goes to [ipp overhead] without a walk, because a walk that outlasts a period
 * would cause the next sample, without end. If SIGTRAP was blocked when the event fired, the thread has moved
 * on since, and the sample goes to [unsampled]. */
static void take_trap(const siginfo_t *info, const ucontext_t *context)
{
	struct events_recorder *recorder = threads_self ? events_recorder_of(threads_self) : NULL;
	bool is_late = (trap_info_of(info).flags & TRAP_WAS_BLOCKED) && !recorder_is_in_hook();
	uint32_t here[STATE_WAITING] = { 0 };
	uint64_t buffer[8];
	struct event_sample sample;

	for (unsigned i = 0; recorder && i < events_stream_count; i++) {
		while (!events_specs[i].is_copied &&
		       event_ring_next(&recorder->streams[i].ring, buffer, sizeof(buffer), &sample)) {
			uint64_t amount = events_take_reading(recorder, i, sample.reading);
			enum labels_state state = events_state_of(&sample);
			uint32_t record = altstack_is_ours(threads_self->signal_stack, sample.at.sp)
						  ? recorder->overhead
					  : is_late ? recorder->unsampled
						    : here[state];

			if (amount && !record)
				record = here[state] =
					sampling_record(&recorder->sampled,
							sampling_here(&recorder->sampled, context, state));
			events_charge_sample(recorder, i, record, amount);
		}
	}
}

/* Closes the trapping streams before an exec, as a SIGTRAP that was on its way would kill the new program.
 * Opens them again if the exec fails. */
static void suspend_traps(bool suspended)
{
	struct events_recorder *recorder = threads_self ? events_recorder_of(threads_self) : NULL;
	uint64_t mask = sys_block_signals();
	bool locked = recorder && lock_take(&recorder->lock);

	for (unsigned i = 0; recorder && suspended && i < events_stream_count; i++)
		if (!events_specs[i].is_copied)
			event_ring_close(&recorder->streams[i].ring);
	if (recorder && !suspended)
		events_open_streams(recorder, true);
	if (locked)
		lock_release(&recorder->lock);
	sys_restore_signals(mask);
}

const struct signal_sampler events_trap_sampler = { owns, take_trap, suspend_traps };
