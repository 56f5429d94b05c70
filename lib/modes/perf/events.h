/* events.h - what the files of the profiler for -e share. */
#ifndef LIB_MODES_PERF_EVENTS_H
#define LIB_MODES_PERF_EVENTS_H

#include "lib/base/lock.h"
#include "lib/modes/sampling/event_ring.h"
#include "lib/modes/sampling/sampling.h"
#include "lib/options/event_kinds.h"
#include "lib/record/threads.h"
#include "lib/signals/signals.h"

#define EVENTS_TRAP_MARK UINT64_C(0x6970702d74726170)

enum {
	EVENTS_MAX_STREAMS = EVENTS_MAX + 3,  /* the kinds of page faults */
	EVENTS_COPY_BYTES = (32 << 10) - 128, /* with the rest of a sample, a power of two */
	EVENTS_COPY_RING_BYTES = 1 << 20,
};

/* Each thread has a stream for each of these. */
struct stream_spec {
	struct event event;
	unsigned counter;
	bool is_copied;
};

struct events_recorder {
	struct sampling_recorder sampled;
	struct lock lock; /* to close rings, and to use them from another thread */
	_Atomic bool running;
	uint32_t unsampled, overhead; /* records, or 0 */
	struct stream {
		struct event_ring ring;
		_Atomic uint64_t counted;
		uint32_t last_record;
	} streams[EVENTS_MAX_STREAMS];
};

struct event_totals {
	_Atomic uint64_t samples, lost, counted, estimated;
	_Atomic bool was_throttled, was_starved;
};

extern HIDDEN struct event_list events_chosen;
extern HIDDEN struct event_totals events_totals[EVENTS_MAX];
extern HIDDEN struct stream_spec events_specs[EVENTS_MAX_STREAMS];
extern HIDDEN unsigned events_stream_count;
extern HIDDEN struct thread *events_copies_owner; /* has the tree of the copied stacks */
extern HIDDEN const struct signal_sampler events_trap_sampler;

static inline struct events_recorder *events_recorder_of(const struct thread *thread)
{
	return (struct events_recorder *)threads_recorder(thread, &events_profiler);
}

static inline bool events_is_clock(const struct event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && event->config == PERF_COUNT_SW_TASK_CLOCK;
}

static inline enum labels_state events_state_of(const struct event_sample *sample)
{
	return sample->in_kernel ? STATE_KERNEL : STATE_USER;
}

bool events_choose(void);
void events_open_streams(struct events_recorder *recorder, bool only_traps);

uint64_t events_take_reading(struct events_recorder *recorder, unsigned index, struct event_reading reading);
void events_charge_sample(struct events_recorder *recorder, unsigned index, uint32_t record, uint64_t amount);
void events_charge_rest(struct events_recorder *recorder);

bool events_walk_copies(struct events_recorder *recorder);
uint64_t events_walk_all_copies(void);

#endif
