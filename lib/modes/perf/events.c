/* events.c - the profiler for -e, which samples perf events: what it does as threads begin and end, and
 * before a dump. events.h explains the method. */
#include "lib/modes/perf/events.h"

#include "lib/base/sys.h"
#include "lib/dump/format.h"
#include "lib/modes/sampling/short_children.h"
#include "lib/process/log.h"
#include "lib/process/process.h"

enum { BRIEF_SLEEP_NS = 2000, LEAST_DATA_SAMPLES = 3 };

_Static_assert((int)EVENTS_MAX <= (int)PROFILER_MAX_COUNTERS, "each event is a counter");

static struct counter counters[EVENTS_MAX];
static struct pool records;
static uint32_t children_record;

static void forget_rings(struct events_recorder *recorder)
{
	recorder->running = false;
	for (unsigned i = 0; i < events_stream_count; i++)
		recorder->streams[i].ring.page = NULL;
}

static void thread_begin(struct recorder *base, const struct thread_origin *origin)
{
	struct events_recorder *recorder = (struct events_recorder *)base;

	if (origin->is_first) {
		FOR_EACH_THREAD(thread) /* a fork copies no rings */
			forget_rings(events_recorder_of(thread));
		events_copies_owner = threads_reserve();
	}
	recorder->unsampled =
		sampling_origin_record(&recorder->sampled, origin, STATE_NONE, MARKER_UNSAMPLED);
	if (origin->is_first && events_copies_owner)
		children_record =
			sampling_origin_record(&events_recorder_of(events_copies_owner)->sampled,
					       &(struct thread_origin){ 0 }, STATE_NONE, MARKER_UNSAMPLED);
	recorder->overhead = sampling_origin_record(&recorder->sampled, origin, STATE_NONE, MARKER_OVERHEAD);
	events_open_streams(recorder, false);
	recorder->running = true;
}

/* Leaves the CPU for a moment, which makes the kernel publish this thread's counts; see
 * event_ring_reading(). */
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

	events_walk_copies(recorder);
	publish_own_counts();
	events_charge_rest(recorder);
	for (unsigned i = 0; i < events_stream_count; i++)
		event_ring_close(&recorder->streams[i].ring);
	recorder->running = false;
	if (locked)
		lock_release(&recorder->lock);
}

static void settle(bool wholly)
{
	(void)wholly;
	events_take_from_children(children_record);
	events_walk_all_copies();
	publish_own_counts();
	FOR_EACH_THREAD(thread) {
		struct events_recorder *recorder = events_recorder_of(thread);

		if (recorder->running && lock_take(&recorder->lock)) {
			events_charge_rest(recorder);
			lock_release(&recorder->lock);
		}
	}
}

static void review(void)
{
	for (unsigned i = 0; i < events_chosen.count; i++) {
		const char *name = events_chosen.items[i].name;

		if (events_totals[i].lost > events_totals[i].samples / 10)
			log_warning("samples of %s came too fast, so that some stand for many; give it a "
				    "longer period",
				    name);
		if (events_totals[i].was_throttled)
			log_warning("%s is too low: the kernel stopped it at times (see "
				    "perf_event_max_sample_rate); give it a longer period",
				    name);
		if (events_totals[i].was_starved)
			log_warning("%s is too low: in some threads it never had a counter of the PMU%s",
				    name,
				    events_cpu_is_hybrid
					    ? ", as it is counted on only one kind of this CPU's cores"
					    : "");
	}
}

static void explain_copies(void)
{
	for (unsigned i = 0; python.serial && i < events_stream_count; i++) {
		const struct stream_spec *spec = &events_specs[i];

		if (!spec->is_copied)
			continue;
		format_fact("warning");
		format_plain(events_chosen.items[spec->counter].counter);
		format_plain(spec->event.in_user ? " lacks Python's functions"
						 : " lacks Python's functions for events in the kernel");
		format_plain(", since the kernel copies those stacks, and they are walked later");
		format_end_fact();
	}
}

static void write_facts(void)
{
	explain_copies();
	for (unsigned i = 0; i < events_chosen.count; i++) {
		const struct event *event = &events_chosen.items[i];
		uint64_t counted = events_totals[i].counted, estimated = events_totals[i].estimated;
		char line[300];
		struct text text = TEXT_IN(line);

		if (event->in_user != event->in_kernel)
			text_format(&text, "%s was sampled in %s mode only%s", event->name,
				    event->in_user ? "user" : "kernel",
				    event->is_narrowed ? " (see perf_event_paranoid)" : "");
		if (estimated > counted + counted / 100)
			text_format(&text,
				    "%s %s, and %lu%% of its total is estimated from the rest of the time%s",
				    text.length ? "; it" : event->name,
				    events_cpu_is_hybrid ? "was counted on only one kind of this CPU's cores"
							 : "had to share the PMU",
				    (uint64_t)((unsigned __int128)(estimated - counted) * 100 / estimated),
				    events_cpu_is_hybrid ? "; taskset can keep the job on that kind" : "");
		if (text.length)
			format_plain_fact("warning", line);
		short_children_explain(event->counter, events_totals[i].of_children,
				       estimated + events_totals[i].of_children);
	}
}

static void reset(bool in_fork)
{
	(void)in_fork;
	for (unsigned i = 0; i < events_chosen.count; i++) {
		events_totals[i].samples = events_totals[i].lost = events_totals[i].counted =
			events_totals[i].estimated = events_totals[i].of_children = 0;
		events_totals[i].was_throttled = events_totals[i].was_starved = false;
	}
}

static bool has_data(void)
{
	uint64_t samples = 0;

	for (unsigned i = 0; i < events_chosen.count; i++)
		samples += events_totals[i].samples;
	return !process.forked || samples >= (short_children_is_orphan() ? 1 : LEAST_DATA_SAMPLES);
}

struct profiler events_profiler = {
	.counters = counters,
	.records = &records,
	.recorder_bytes = sizeof(struct events_recorder),
	.start = events_choose,
	.thread_begin = thread_begin,
	.thread_end = thread_end,
	.settle = settle,
	.review = review,
	.reset = reset,
	.write_facts = write_facts,
	.has_data = has_data,
	.dump_skipped = events_give_to_parent,
	.is_sampler = true,
};
