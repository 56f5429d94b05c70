/* heap.c - the profiler behind -mp: its counters, and what it does at the start, at a reset and in a dump. */
#include "lib/dump/format.h"
#include "lib/modes/heap/journal.h"
#include "lib/modes/heap/pools.h"
#include "lib/modes/heap/python_heap.h"
#include "lib/modes/heap/records.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/threads.h"

#include <string.h>

enum { MEM_TOTAL, MEM_MAX, MEM_LIVE, MEM_PEAK, MEM_TEMP, COUNTERS };

HOT_DATA enum heap_mode heap_mode;
struct pool heap_records, heap_remote_frees;
_Atomic uint32_t heap_resets;

static struct counter counters[COUNTERS] = {
	[MEM_TOTAL] = { .name = "MEM_TOTAL", .unit = "bytes", .period = 1, .timing = TIMING_SUM },
	[MEM_MAX] = { .name = "MEM_MAX", .unit = "bytes", .period = 1, .is_max = true },
	[MEM_LIVE] = { .name = "MEM_LIVE", .unit = "bytes", .period = 1, .timing = TIMING_LEVEL },
	[MEM_PEAK] = { .name = "MEM_PEAK", .unit = "bytes", .period = 1 },
	[MEM_TEMP] = { .name = "MEM_TEMP", .unit = "bytes", .period = 1, .timing = TIMING_SUM },
};

static bool start(void)
{
	own_allocator_start();
	usable_size_start();
	new_hooks_start();
	heap_mode = process.options.sample_bytes ? HEAP_SAMPLED : HEAP_EXACT;
	journal_start();
	heap_profiler.has_failed = !blocks_start();
	if (heap_profiler.has_failed) {
		log_warning("the heap is not profiled: ipp could not get memory");
	} else {
		allocator_entries_start();
		pools_start();
	}
	for (struct counter *counter = counters; counter < counters + COUNTERS; counter++) {
		counter->interval = process.options.sample_bytes;
		counter->is_sampled = counter->interval;
	}
	return true;
}

static struct heap_recorder *recorder_of(const struct thread *thread)
{
	return (struct heap_recorder *)threads_recorder(thread, &heap_profiler);
}

/* Under -pk a child keeps its parent's heap, but its ages count from the fork. */
static void restart_ages(void)
{
	heap_timeline_reset();
	heap_total.recent_high = 0;
	FOR_EACH_THREAD(thread)
		recorder_of(thread)->batch =
			(struct heap_batch){ .pending_bytes = recorder_of(thread)->batch.pending_bytes };
}

static void thread_begin(struct recorder *recorder, const struct thread_origin *origin)
{
	heap_thread.recorder = (struct heap_recorder *)recorder;
	heap_total_set_threads(threads_running());
	if (origin->is_first)
		heap_thread.distance = 0; /* a child must not repeat its parent's sample points */
	if (origin->is_first && process.forked && process.options.keep_on_fork)
		restart_ages();
}

static void thread_end(struct recorder *recorder)
{
	struct heap_recorder *self = (struct heap_recorder *)recorder;

	if (recorder_enter(recorder, EVENT_RELEASE)) {
		journal_give_up(self);
		heap_total_flush(&self->batch);
	}
	recorder_leave(recorder);
	self->last_block = NULL;
	heap_thread.recorder = NULL;
	heap_total_set_threads(threads_running() - 1);
}

/* Before a dump, adds the threads' pending bytes to the total. A thread that is still inside a hook keeps its
 * own. */
static void settle(bool wholly)
{
	struct heap_batch all = { 0 };
	uint64_t allocated = 0;

	journal_settle();
	if (!wholly)
		return;
	FOR_EACH_THREAD(thread) {
		struct heap_recorder *self = recorder_of(thread);

		for (unsigned size_class = 0; size_class < HEAP_SIZE_CLASSES; size_class++)
			allocated += self->sizes[size_class].bytes;
		if (!self->recorder.busy) {
			all.pending_bytes += self->batch.pending_bytes;
			self->batch.pending_bytes = 0;
		}
	}
	heap_total_flush(&all);
	heap_timeline_settle();
	counters[MEM_PEAK].error = heap_total_peak_error();
	for (struct counter *counter = counters; counter < counters + COUNTERS; counter++)
		counter->time_error = heap_timeline_error(allocated, counter->timing == TIMING_LEVEL);
}

/* The next change may come long after the last, and then gets its own time. */
static void pulse(void)
{
	if (heap_thread.recorder)
		heap_thread.recorder->batch.clock_credit = 0;
}

static bool is_record(const void *item)
{
	return ((const struct heap_record *)item)->owner;
}

static void review(void)
{
	own_allocator_review();
	allocator_entries_review();
}

static void reset(bool in_fork)
{
	heap_resets++;
	journal_reset();
	if (blocks_leaves)
		blocks_reset(in_fork);
	heap_total_reset();
	heap_timeline_reset();
	pools_reset();
	heap_total_set_threads(in_fork ? 1 : threads_running());
	FOR_EACH_THREAD(thread) {
		recorder_of(thread)->batch = (struct heap_batch){ 0 };
		memset(recorder_of(thread)->sizes, 0, sizeof(recorder_of(thread)->sizes));
	}
}

static void add_live_counts(struct live_counts *sum, const struct live_counts *counts, uint32_t peak_number)
{
	amount_add(&sum->live, counts->live);
	amount_add(&sum->at_peak, peak_number == heap_total.peak_number ? counts->at_peak : counts->live);
	amount_add(&sum->temporary, counts->temporary);
}

/* A record that is read while another thread changes it can come out just below zero, which is shown as 0. */
static struct value value_of(struct amount amount)
{
	bool is_torn = (int64_t)amount.count < 0 || (int64_t)amount.bytes < 0;

	return is_torn ? (struct value){ 0 } : (struct value){ amount.count, amount.bytes, amount.bytes };
}

static void read_record(const void *memory, struct value *values)
{
	const struct heap_record *record = memory;
	const struct remote_frees *remote = record->remote ? remote_frees_at(record->remote) : NULL;
	struct live_counts sum = { 0 };

	add_live_counts(&sum, &record->own, record->peak_number);
	if (remote)
		add_live_counts(&sum, &remote->counts, remote->peak_number);
	values[MEM_TOTAL] = value_of((struct amount){
		record->total.count, record->total.bytes - (remote ? remote->handed_out : 0) });
	values[MEM_MAX] = (struct value){ record->total.count, record->largest, 0 };
	values[MEM_LIVE] = value_of(sum.live);
	values[MEM_LIVE].peak = record->highest;
	values[MEM_PEAK] = value_of(sum.at_peak);
	values[MEM_TEMP] = value_of(sum.temporary);
}

static void clear_record(void *memory)
{
	struct heap_record *record = memory;

	record->own = (struct live_counts){ 0 };
	record->total = (struct amount){ 0 };
	record->largest = record->highest = 0;
	if (record->remote) {
		remote_frees_at(record->remote)->counts = (struct live_counts){ 0 };
		remote_frees_at(record->remote)->handed_out = 0;
	}
}

static void write_facts(void)
{
	if (process.options.heap_size == HEAP_SIZE_USABLE)
		format_plain_fact("warning", "heap sizes include the allocator's rounding (-mo include)");
	if (process.options.heap_size == HEAP_SIZE_OVERHEAD)
		format_plain_fact("warning",
				  "heap sizes are only what the allocator added to each request (-mo delta)");
	pools_write_facts();
	python_heap_write_facts();
	heap_timeline_write_facts();
	for (unsigned size_class = 0; size_class < HEAP_SIZE_CLASSES; size_class++) {
		struct amount sum = { 0 };

		FOR_EACH_THREAD(thread)
			amount_add(&sum, recorder_of(thread)->sizes[size_class]);
		if (!sum.count)
			continue;
		format_fact("heap-sizes");
		format_number("min", size_class ? (UINT64_C(1) << (size_class - 1)) + 1 : 0);
		format_number("max", UINT64_C(1) << size_class);
		format_number("count", sum.count);
		format_number("bytes", sum.bytes);
		format_end_fact();
	}
}

struct profiler heap_profiler = {
	.counters = counters,
	.counter_count = COUNTERS,
	.records = &heap_records,
	.record_bytes = sizeof(struct heap_record),
	.recorder_bytes = sizeof(struct heap_recorder),
	.start = start,
	.activate = python_heap_attach,
	.object_loaded = python_heap_attach,
	.thread_begin = thread_begin,
	.thread_end = thread_end,
	.pulse = pulse,
	.settle = settle,
	.review = review,
	.reset = reset,
	.read = read_record,
	.is_record = is_record,
	.clear = clear_record,
	.write_facts = write_facts,
};
