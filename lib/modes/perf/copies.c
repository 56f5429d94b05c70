/* copies.c - walks the stacks that the kernel has copied into the rings. */
#include "lib/modes/perf/events.h"

#include "lib/signals/altstack.h"

#define BUSY_INTERVAL_NS (2 * NS_PER_MS)
#define IDLE_INTERVAL_NS (10 * NS_PER_MS)

struct thread *events_copies_owner;
static struct lock copies_lock; /* for that tree, and for the buffer in events_walk_copies() */

static uint32_t walk_copy(const struct events_recorder *recorder, const struct event_sample *sample)
{
	const struct thread *thread = recorder->sampled.recorder.thread;
	struct sampling_recorder *sampled = &events_recorder_of(events_copies_owner)->sampled;

	if (!sample->stack)
		return recorder->unsampled;
	if (altstack_is_ours(thread->signal_stack, sample->at.sp))
		return recorder->overhead;

	struct walk *walk = sampling_walk(sampled, thread->labels, events_state_of(sample));
	struct path *path = walk_from_copy(walk, sample->at, sample->stack, sample->stack_bytes);
	uint32_t hook = path ? walk_library_frame(walk, true) : 0;

	return sampling_record(
		sampled, join_copied(&sampled->recorder, path, hook, sample->stack, sample->stack_bytes));
}

bool events_walk_copies(struct events_recorder *recorder)
{
	static uint64_t buffer[EVENTS_COPY_BYTES / sizeof(uint64_t) + 16];
	struct event_sample sample;
	bool has_any = false;

	if (!events_copies_owner || !lock_take(&copies_lock))
		return false;
	for (unsigned i = 0; i < events_stream_count; i++) {
		/* At most one ring's worth is taken, so that a thread which keeps refilling it cannot hold up
		 * the rest. */
		unsigned left = events_specs[i].is_copied ? EVENTS_COPY_RING_BYTES / EVENTS_COPY_BYTES : 0;

		for (; left && event_ring_next(&recorder->streams[i].ring, buffer, sizeof(buffer), &sample);
		     left--) {
			uint64_t amount = events_take_reading(recorder, i, sample.reading);

			events_charge_sample(recorder, i, amount ? walk_copy(recorder, &sample) : 0, amount);
			has_any = true;
		}
	}
	lock_release(&copies_lock);
	return has_any;
}

uint64_t events_walk_all_copies(void)
{
	unsigned busy = 0;

	FOR_EACH_THREAD(thread) {
		struct events_recorder *recorder = events_recorder_of(thread);

		if (load_relaxed(&recorder->running) && lock_take(&recorder->lock)) {
			busy += events_walk_copies(recorder);
			lock_release(&recorder->lock);
		}
	}
	return busy ? BUSY_INTERVAL_NS : IDLE_INTERVAL_NS;
}
