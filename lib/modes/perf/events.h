/* events.h - what the files of the profiler for -e share. Hardware and software events are treated alike.
 *
 * A "stream" is one perf event that is open on one thread, with its ring. Each sample carries the event's
 * count, and is charged with all that has been counted since the sample before. So the total stays right when
 * samples are lost. What a thread has counted since its last sample is charged to [unsampled].
 *
 * No signal may be raised while a thread is in the kernel, not even one that is delivered on the way back to
 * user mode: a wait that the kernel would have resumed, as after the job was stopped, would end with EINTR.
 * So a stream gets its stacks in one of two ways:
 * - Traps (traps.c). From Linux 6.11 an event of user mode raises SIGTRAP, and the thread walks its own
 *   stack.
 * - Copies (copies.c). Otherwise the kernel copies the inner part of the stack into the ring, and the sampler
 *   thread walks the copy.
 *
 * Page faults are split by mode into two streams, one for each way. Other events cannot be split: a hardware
 * event would take two of the PMU's counters, and the task clock counts both modes whichever it samples. */
#ifndef LIB_MODES_PERF_EVENTS_H
#define LIB_MODES_PERF_EVENTS_H

#include "lib/base/lock.h"
#include "lib/modes/sampling/event_ring.h"
#include "lib/modes/sampling/sampling.h"
#include "lib/options/event_kinds.h"
#include "lib/record/threads.h"
#include "lib/signals/signals.h"

/* The sig_data that tells the library's SIGTRAPs from the host's. It spells "ipp-trap". */
#define EVENTS_TRAP_MARK UINT64_C(0x6970702d74726170)

enum {
	EVENTS_MAX_STREAMS = EVENTS_MAX + 3,  /* three kinds of page faults may be split */
	EVENTS_COPY_BYTES = (32 << 10) - 128, /* with the rest of a sample, a power of two */
	EVENTS_COPY_RING_BYTES = 1 << 20,
};

/* Describes one of the streams that every thread has. */
struct stream_spec {
	struct event event;
	unsigned counter; /* the event's index in events_chosen, in events_totals and in a record */
	bool is_copied;   /* if not, it traps */
};

struct events_recorder {
	struct sampling_recorder sampled;
	struct lock lock; /* held to close the rings, and to use them from another thread */
	_Atomic bool running;
	uint32_t unsampled, overhead; /* records, or 0 */
	struct stream {
		struct event_ring ring;
		/* The highest readings so far: the count, and the time with and without a counter of the PMU.
		 */
		_Atomic uint64_t counted, running_ns, missed_ns;
		_Atomic uint64_t gaps_ns; /* the part of missed_ns for which nothing has been charged yet */
		uint32_t last_record;     /* of the last sample, or 0 */
	} streams[EVENTS_MAX_STREAMS];
};

/* One event's figures over all threads, for the warnings. `estimated` is `counted` after scaling. An event is
 * starved if in some thread it never had a counter of the PMU. */
struct event_totals {
	_Atomic uint64_t samples, lost, counted, estimated;
	_Atomic uint64_t of_children; /* see short_children.h; it is no part of `estimated` */
	_Atomic bool was_throttled, was_starved;
};

extern HIDDEN struct event_list events_chosen; /* the events of -e that work */
extern HIDDEN struct event_totals events_totals[EVENTS_MAX];
extern HIDDEN struct stream_spec events_specs[EVENTS_MAX_STREAMS];
extern HIDDEN unsigned events_stream_count;
extern HIDDEN bool events_cpu_is_hybrid; /* each kind of its cores has a PMU, and an event belongs to one */
extern HIDDEN struct thread *events_copies_owner; /* has the tree of all copied stacks */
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

/* The profiler's start(). Tries each event of -e, and fills events_chosen and events_specs. Returns whether
 * any event works. */
bool events_choose(void);

/* Opens the calling thread's streams, and warns of any that fails. */
void events_open_streams(struct events_recorder *recorder, bool only_traps);

/* Returns what is new in a reading of stream `index`, scaled up for the time in which other events had the
 * PMU's counters. Returns 0 while recording is paused. */
uint64_t events_take_reading(struct events_recorder *recorder, unsigned index, struct event_reading reading);

/* Charges the `amount` of one sample to `record`. If that is 0, the sample counts as lost. */
void events_charge_sample(struct events_recorder *recorder, unsigned index, uint32_t record, uint64_t amount);

/* Charges what the streams have counted since their last samples. The caller holds the recorder's lock. */
void events_charge_rest(struct events_recorder *recorder);

/* These carry the counts of forked children that write no dump. */
void events_take_from_children(uint32_t record);
void events_give_to_parent(void);

/* Charges the copied samples in one thread's rings, and returns whether there were any. The caller holds the
 * recorder's lock. */
bool events_walk_copies(struct events_recorder *recorder);

/* Does that for every thread. This is the profiler's poller on the sampler thread. */
uint64_t events_walk_all_copies(void);

#endif
