/* events.c - samples perf events, for -e. Hardware and software events take the same path.
 *
 * Each sample carries the event's count, and stands for all that is new in it; so nothing is lost when
 * samples are. What a thread has counted since its last sample is charged to [unsampled].
 *
 * No signal may be raised in the kernel, not even one that waits for the way back to user mode: a wait that
 * the kernel would have resumed, as after a stop of the job, then ends with EINTR. So there are two ways:
 * - From Linux 6.11 an event of user mode raises SIGTRAP, and the thread walks its own stack.
 * - Otherwise the kernel copies the inner part of the stack into the ring, and the watcher walks the copy.
 * Page faults are split by mode into two sources, one for each way. Others cannot be: a hardware event would
 * take two of the PMU's counters, and the task clock counts both modes whichever it samples. */
#include "lib/base/arch_sampling.h"
#include "lib/base/lock.h"
#include "lib/base/private_fds.h"
#include "lib/base/sys.h"
#include "lib/dump/format.h"
#include "lib/modes/sampling/event_ring.h"
#include "lib/modes/sampling/sampler_thread.h"
#include "lib/modes/sampling/sampling.h"
#include "lib/options/event_kinds.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/threads.h"
#include "lib/signals/altstack.h"
#include "lib/signals/signals.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#define TRAP_MARK UINT64_C(0x6970702d74726170)
#define BUSY_INTERVAL_NS (2 * NS_PER_MS)
#define IDLE_INTERVAL_NS (10 * NS_PER_MS)
#define LONGEST_TURN_NS (100 * NS_PER_MS) /* events that share the PMU take turns more often */

enum {
	MAX_SOURCES = EVENTS_MAX + 3,  /* the kinds of page faults */
	COPY_BYTES = (32 << 10) - 128, /* with the rest of a sample, a power of two */
	COPY_RING_BYTES = 1 << 20,
	LEAST_COPY_RING_BYTES = 64 << 10,
	THREADS_TO_COME = 7, /* for each that is running */
	TRAP_RING_BYTES = 8 << 10,
	BRIEF_SLEEP_NS = 2000,
	TRAP_CODE = 6,
	TRAP_WAS_BLOCKED = 1,
	NEWSWORTHY_SAMPLES = 3,
};

_Static_assert((int)EVENTS_MAX <= (int)PROFILER_MAX_COUNTERS, "each event is a counter");

/* What follows si_addr in a SIGTRAP from a perf event; glibc has no names for it. */
struct trap_info {
	uint64_t mark;
	uint32_t type, flags;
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
	} streams[MAX_SOURCES];
};

static struct event_list events;
static struct counter counters[EVENTS_MAX];
static struct totals {
	_Atomic uint64_t samples, lost, counted, estimated;
	_Atomic bool was_throttled, was_starved;
} totals[EVENTS_MAX];

/* Each thread has a stream for each of these. */
static struct source {
	struct event event;
	unsigned counter;
	bool is_copied;
} sources[MAX_SOURCES];
static unsigned source_count;

static struct pool records;
static struct thread *copies_own; /* has the tree of the copied stacks */
static struct lock copies_lock;

static struct events_recorder *recorder_of(const struct thread *thread)
{
	return (struct events_recorder *)threads_recorder(thread, &events_profiler);
}

static struct totals *totals_of(unsigned index)
{
	return &totals[sources[index].counter];
}

/* Returns what is new in a reading, scaled up for the time in which other events had the PMU's counters. */
static uint64_t take_reading(struct events_recorder *recorder, unsigned index, struct event_reading reading)
{
	struct stream *stream = &recorder->streams[index];
	uint64_t counted = sampling_advance(&stream->counted, reading.value);
	uint64_t estimated = event_reading_scale(reading, counted);

	if (recorder_is_paused())
		return 0;
	if (stream->ring.was_throttled)
		totals_of(index)->was_throttled = true;
	if (!reading.running_ns && reading.enabled_ns > LONGEST_TURN_NS)
		totals_of(index)->was_starved = true;
	totals_of(index)->counted += counted;
	totals_of(index)->estimated += estimated;
	return estimated;
}

static void charge(uint32_t record, unsigned index, uint64_t amount, bool is_sample)
{
	if (!amount)
		return;
	totals_of(index)->samples += is_sample;
	if (!record) {
		profiler_lose(&events_profiler, LOSS_NO_MEMORY, 1);
		return;
	}
	struct tally *tally =
		(struct tally *)profiler_record(&events_profiler, record) + sources[index].counter;

	tally->count += is_sample;
	tally->amount += amount;
}

static bool is_clock(const struct event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && event->config == PERF_COUNT_SW_TASK_CLOCK;
}

/* The task clock runs on in a mode that it does not sample. That time may belong to any other function. */
static uint64_t part_in_other_mode(const struct event *event, uint64_t amount, uint64_t samples)
{
	uint64_t sampled = samples * event->period;
	bool skips_a_mode = is_clock(event) && event->in_user != event->in_kernel;

	return skips_a_mode && amount > sampled + event->period / 2 ? amount - sampled : 0;
}

/* If the ring has overflowed, the sample also stands for those that were lost. They followed the last one
 * that fitted, most often within the same system call. */
static void charge_sample(struct events_recorder *recorder, unsigned index, uint32_t record, uint64_t amount)
{
	struct stream *stream = &recorder->streams[index];
	uint64_t lost = stream->ring.lost,
		 other = part_in_other_mode(&sources[index].event, amount, lost + 1);
	uint64_t earlier = stream->last_record ? (amount - other) / (lost + 1) * lost : 0;

	charge(recorder->unsampled, index, other, false);
	charge(stream->last_record, index, earlier, false);
	charge(record, index, amount - other - earlier, true);
	if (amount && sources[index].is_copied)
		totals_of(index)->lost += lost;
	stream->ring.lost = 0;
	stream->last_record = record;
}

static enum labels_state state_of(const struct event_sample *sample)
{
	return sample->in_kernel ? STATE_KERNEL : STATE_USER;
}

static struct trap_info trap_info_of(const siginfo_t *info)
{
	struct trap_info trap;

	memcpy(&trap, (const char *)info + offsetof(siginfo_t, si_addr) + sizeof(void *), sizeof(trap));
	return trap;
}

static bool owns(const siginfo_t *info)
{
	return info->si_code == TRAP_CODE && trap_info_of(info).mark == TRAP_MARK;
}

/* Samples of our own handlers take no walk, or one that outlasts a period would never end. */
static void take_trap(const siginfo_t *info, const ucontext_t *context)
{
	struct events_recorder *recorder = threads_self ? recorder_of(threads_self) : NULL;
	bool is_late = (trap_info_of(info).flags & TRAP_WAS_BLOCKED) && !recorder_is_in_hook();
	uint32_t here[STATE_WAITING] = { 0 };
	uint64_t buffer[8];
	struct event_sample sample;

	for (unsigned i = 0; recorder && i < source_count; i++) {
		while (!sources[i].is_copied &&
		       event_ring_next(&recorder->streams[i].ring, buffer, sizeof(buffer), &sample)) {
			uint64_t amount = take_reading(recorder, i, sample.reading);
			enum labels_state state = state_of(&sample);
			uint32_t record = altstack_is_ours(threads_self->signal_stack, sample.at.sp)
						  ? recorder->overhead
					  : is_late ? recorder->unsampled
						    : here[state];

			if (amount && !record)
				record = here[state] =
					sampling_record(&recorder->sampled,
							sampling_here(&recorder->sampled, context, state));
			charge_sample(recorder, i, record, amount);
		}
	}
}

static uint32_t walk_copy(const struct events_recorder *recorder, const struct event_sample *sample)
{
	const struct thread *thread = recorder->sampled.recorder.thread;
	struct sampling_recorder *sampled = &recorder_of(copies_own)->sampled;

	if (!sample->stack)
		return recorder->unsampled;
	if (altstack_is_ours(thread->signal_stack, sample->at.sp))
		return recorder->overhead;

	struct walk *walk = sampling_walk(sampled, thread->labels, state_of(sample));
	struct path *path = walk_from_copy(walk, sample->at, sample->stack, sample->stack_bytes);

	return sampling_record(sampled, sampling_mark_overhead(walk, path, true));
}

/* With the recorder's lock. Returns whether there were samples. */
static bool walk_copies(struct events_recorder *recorder)
{
	static uint64_t buffer[COPY_BYTES / sizeof(uint64_t) + 16];
	struct event_sample sample;
	bool has_any = false;

	if (!copies_own || !lock_take(&copies_lock))
		return false;
	for (unsigned i = 0; i < source_count; i++) {
		unsigned left = sources[i].is_copied ? COPY_RING_BYTES / COPY_BYTES : 0;

		for (; left && event_ring_next(&recorder->streams[i].ring, buffer, sizeof(buffer), &sample);
		     left--) {
			uint64_t amount = take_reading(recorder, i, sample.reading);

			charge_sample(recorder, i, amount ? walk_copy(recorder, &sample) : 0, amount);
			has_any = true;
		}
	}
	lock_release(&copies_lock);
	return has_any;
}

static uint64_t walk_all_copies(void)
{
	unsigned busy = 0;

	FOR_EACH_THREAD(thread) {
		struct events_recorder *recorder = recorder_of(thread);

		if (load_relaxed(&recorder->running) && lock_take(&recorder->lock)) {
			busy += walk_copies(recorder);
			lock_release(&recorder->lock);
		}
	}
	return busy ? BUSY_INTERVAL_NS : IDLE_INTERVAL_NS;
}

/* Rings are locked memory, of which the first threads must leave enough for those to come. A
 * program that has made many threads would also spend much time on clearing large ones. */
static size_t copy_ring_bytes(void)
{
	uint64_t share =
		event_ring_allowance() / source_count / (THREADS_TO_COME * (uint64_t)threads_running() + 1);
	size_t bytes =
		labels_thread_count() <= LABELS_OWN_THREADS ? COPY_RING_BYTES : 2 * LEAST_COPY_RING_BYTES;

	while (bytes > share && bytes > LEAST_COPY_RING_BYTES)
		bytes /= 2;
	return bytes;
}

static struct event_ring_request request_for(unsigned index)
{
	struct event_ring_request request = { event_kinds_attributes(&sources[index].event), TRAP_RING_BYTES,
					      SYS_PAGE, 0 };

	request.attributes.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER;
	request.attributes.read_format = EVENT_READ_FORMAT;
	request.attributes.sample_regs_user = arch_perf_registers();
	if (sources[index].is_copied) {
		request.attributes.sample_type |= PERF_SAMPLE_STACK_USER;
		request.attributes.sample_stack_user = COPY_BYTES;
		request.data_bytes = copy_ring_bytes();
		request.least_data_bytes = LEAST_COPY_RING_BYTES;
	}
#ifdef PERF_ATTR_SIZE_VER7
	request.attributes.sigtrap = request.attributes.remove_on_exec = !sources[index].is_copied;
	request.attributes.sig_data = TRAP_MARK;
#endif
	return request;
}

struct opening {
	struct events_recorder *recorder;
	int tid;
	bool only_traps;
	int errors[MAX_SOURCES];
};

static void open_apart(void *argument)
{
	struct opening *opening = argument;

	for (unsigned i = 0; i < source_count; i++) {
		struct stream *stream = &opening->recorder->streams[i];

		if (opening->only_traps && sources[i].is_copied)
			continue;

		struct event_ring_request request = request_for(i);

		stream->counted = 0;
		stream->last_record = 0;
		opening->errors[i] = event_ring_open_for(opening->tid, &stream->ring, &request);
	}
}

static void open_streams(struct events_recorder *recorder, bool only_traps)
{
	struct opening opening = { recorder, sys_tid(), only_traps, { 0 } };

	private_fds_run_small(open_apart, &opening);
	for (unsigned i = 0; i < source_count; i++)
		if (opening.errors[i] < 0)
			log_warning("the events of some threads are missing: %s: %s", sources[i].event.name,
				    opening.errors[i] == -ENOBUFS
					    ? "no more memory may be locked (see ulimit -l)"
					    : sys_error_text(opening.errors[i]));
}

/* A SIGTRAP on its way would kill the next program. */
static void hold_traps(bool held)
{
	struct events_recorder *recorder = threads_self ? recorder_of(threads_self) : NULL;
	uint64_t mask = sys_block_signals();
	bool locked = recorder && lock_take(&recorder->lock);

	for (unsigned i = 0; recorder && held && i < source_count; i++)
		if (!sources[i].is_copied)
			event_ring_close(&recorder->streams[i].ring);
	if (recorder && !held)
		open_streams(recorder, true);
	if (locked)
		lock_release(&recorder->lock);
	sys_restore_signals(mask);
}

static void forget_rings(struct events_recorder *recorder)
{
	recorder->running = false;
	for (unsigned i = 0; i < source_count; i++)
		recorder->streams[i].ring.page = NULL;
}

static void thread_begin(struct recorder *base, const struct thread_origin *origin)
{
	struct events_recorder *recorder = (struct events_recorder *)base;

	if (origin->is_first) {
		FOR_EACH_THREAD(thread) /* a fork copies no rings */
			forget_rings(recorder_of(thread));
		copies_own = threads_reserve();
	}
	recorder->unsampled =
		sampling_origin_record(&recorder->sampled, origin, STATE_NONE, MARKER_UNSAMPLED);
	recorder->overhead = sampling_origin_record(&recorder->sampled, origin, STATE_NONE, MARKER_OVERHEAD);
	open_streams(recorder, false);
	recorder->running = true;
}

/* With the recorder's lock. The kernel tells of an overflow only with the next sample, which may never come.
 */
static void charge_rest(struct events_recorder *recorder)
{
	bool is_own = recorder->sampled.recorder.thread == threads_self;

	for (unsigned i = 0; i < source_count; i++) {
		const struct stream *stream = &recorder->streams[i];
		uint64_t amount = take_reading(recorder, i, event_ring_reading(&stream->ring, is_own));
		bool was_lost = stream->last_record && event_ring_ended_full(&stream->ring);

		if (was_lost)
			totals_of(i)->lost += amount / sources[i].event.period;
		charge(was_lost ? stream->last_record : recorder->unsampled, i, amount, false);
	}
}

/* See event_ring_reading(). */
static void publish_own_counts(void)
{
	sys_sleep_ns(BRIEF_SLEEP_NS);
}

static void thread_end(struct recorder *base)
{
	struct events_recorder *recorder = (struct events_recorder *)base;

	if (process_in_vfork_child()) {
		forget_rings(recorder);
		return;
	}
	bool locked = lock_take(&recorder->lock);

	walk_copies(recorder);
	publish_own_counts();
	charge_rest(recorder);
	for (unsigned i = 0; i < source_count; i++)
		event_ring_close(&recorder->streams[i].ring);
	recorder->running = false;
	if (locked)
		lock_release(&recorder->lock);
}

static void settle(bool wholly)
{
	(void)wholly;
	walk_all_copies();
	publish_own_counts();
	FOR_EACH_THREAD(thread) {
		struct events_recorder *recorder = recorder_of(thread);

		if (recorder->running && lock_take(&recorder->lock)) {
			charge_rest(recorder);
			lock_release(&recorder->lock);
		}
	}
}

static void review(void)
{
	for (unsigned i = 0; i < events.count; i++) {
		const char *name = events.items[i].name;

		if (totals[i].lost > totals[i].samples / 10)
			log_warning("samples of %s came too fast, so that some stand for many; give it a "
				    "longer period",
				    name);
		if (totals[i].was_throttled)
			log_warning("%s is too low: the kernel stopped it at times (see "
				    "perf_event_max_sample_rate); give it a longer period",
				    name);
		if (totals[i].was_starved)
			log_warning("%s is too low: in some threads it never had a counter of the PMU", name);
	}
}

static void write_facts(void)
{
	for (unsigned i = 0; i < events.count; i++) {
		const struct event *event = &events.items[i];
		uint64_t counted = totals[i].counted, estimated = totals[i].estimated;
		char line[200];
		struct text text = TEXT_IN(line);

		if (event->in_user != event->in_kernel)
			text_format(&text, "%s was sampled in %s mode only%s", event->name,
				    event->in_user ? "user" : "kernel",
				    event->is_narrowed ? " (see perf_event_paranoid)" : "");
		if (estimated > counted + counted / 100)
			text_format(&text,
				    "%s%s had to share the PMU, and is scaled up from a part of the time",
				    text.length ? "; it" : "", text.length ? "" : event->name);
		if (text.length)
			format_plain_fact("warning", line);
	}
}

static void reset(bool in_fork)
{
	(void)in_fork;
	for (unsigned i = 0; i < events.count; i++) {
		totals[i].samples = totals[i].lost = totals[i].counted = totals[i].estimated = 0;
		totals[i].was_throttled = totals[i].was_starved = false;
	}
}

static bool has_data(void)
{
	uint64_t samples = 0;

	for (unsigned i = 0; i < events.count; i++)
		samples += totals[i].samples;
	return !process.forked || samples >= NEWSWORTHY_SAMPLES;
}

/* A debugger would stop at each SIGTRAP. */
static bool can_trap(void)
{
#ifdef PERF_ATTR_SIZE_VER7
	static char status[1024];
	struct utsname system = { 0 };
	char *minor;

	SYS(uname, &system);
	sys_read_file("/proc/self/status", status, sizeof(status));

	long major = strtol(system.release, &minor, 10);

	return (major > 6 || (major == 6 && *minor && strtol(minor + 1, NULL, 10) >= 11)) &&
	       strstr(status, "TracerPid:\t0\n");
#else
	return false;
#endif
}

static void add_source(struct event event, unsigned counter, bool is_copied)
{
	static const struct signal_sampler sampler = { owns, take_trap, hold_traps };

	sources[source_count++] = (struct source){ event, counter, is_copied };
	if (is_copied)
		sampler_thread_add(walk_all_copies);
	else
		signals_trap_sampler = &sampler;
}

static void add_sources(struct event event, unsigned counter, bool may_trap)
{
	if (may_trap && event.in_user && event.in_kernel && event.type == PERF_TYPE_SOFTWARE &&
	    !is_clock(&event) && !event.is_schedulers) {
		struct event in_user = event;

		in_user.in_kernel = event.in_user = false;
		add_source(in_user, counter, false);
	}
	/* A wait is resumed by way of user mode, where a clock that has run out meanwhile would strike at
	 * once. */
	add_source(event, counter, !may_trap || event.in_kernel || is_clock(&event));
}

static void add_event(struct event event, bool may_trap)
{
	unsigned index = events.count;
	char cause[200];
	struct text text = TEXT_IN(cause);

	if (!event_kinds_try(&event, &text)) {
		log_warning("%s is not recorded: %s", event.name, cause);
		return;
	}
	events.items[events.count++] = event;
	counters[index] = (struct counter){ .name = events.items[index].counter,
					    .unit = is_clock(&event) ? "nanoseconds" : "count",
					    .period = 1,
					    .is_sampled = true };
	add_sources(event, index, may_trap);
}

static bool start(void)
{
	static struct event_list wanted;
	static char message[200];
	struct text error = TEXT_IN(message);

	if (event_kinds_parse(&process.options.events, &wanted, &error) < 0) {
		log_warning("no events are recorded: %s", message);
		return false;
	}
	bool may_trap = can_trap();

	for (unsigned i = 0; i < wanted.count; i++)
		add_event(wanted.items[i], may_trap);
	events_profiler.counter_count = events.count;
	return events.count;
}

struct profiler events_profiler = {
	.counters = counters,
	.records = &records,
	.recorder_bytes = sizeof(struct events_recorder),
	.start = start,
	.thread_begin = thread_begin,
	.thread_end = thread_end,
	.settle = settle,
	.review = review,
	.reset = reset,
	.write_facts = write_facts,
	.has_data = has_data,
};
