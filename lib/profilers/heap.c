/* heap.c - keeps the heap's counters for each call stack. */
#include "lib/profilers/heap.h"

#include "lib/base/sys.h"
#include "lib/core/log.h"
#include "lib/core/process.h"
#include "lib/core/real.h"
#include "lib/core/threads.h"
#include "lib/dump/dump.h"
#include "lib/dump/format.h"
#include "lib/profilers/heap_bypass.h"
#include "lib/profilers/heap_sampling.h"

#include <string.h>

enum { MEM_TOTAL, MEM_MAX, MEM_LIVE, MEM_PEAK, MEM_TEMP, COUNTERS };

struct amount {
	uint64_t count, bytes;
};

struct holding {
	struct amount live, at_peak, temporary;
};

/* Only the owner writes here, so it needs no atomics. Other threads' frees are summed apart, below zero. */
struct record {
	struct holding own;
	uint32_t peak_number;
	_Atomic uint32_t others;
	struct heap_recorder *owner;
	struct amount total;
	uint64_t largest, highest;
};

struct others {
	struct holding holding;
	uint32_t peak_number;
	struct lock lock;
};

enum heap_mode heap_mode;
THREAD_LOCAL struct heap_thread heap_thread;

static struct counter counters[COUNTERS] = {
	[MEM_TOTAL] = { "MEM_TOTAL", "bytes", 1 }, [MEM_MAX] = { "MEM_MAX", "bytes", 1, .is_max = true },
	[MEM_LIVE] = { "MEM_LIVE", "bytes", 1 },   [MEM_PEAK] = { "MEM_PEAK", "bytes", 1 },
	[MEM_TEMP] = { "MEM_TEMP", "bytes", 1 },
};
static struct pool records, others_pool;
static _Atomic uint32_t resets;

INLINE struct record *record_at(uint32_t id)
{
	return pool_item(&records, id, sizeof(struct record));
}

static struct others *others_at(uint32_t id)
{
	return pool_item(&others_pool, id, sizeof(struct others));
}

INLINE void add(struct amount *sum, struct amount amount)
{
	sum->count += amount.count;
	sum->bytes += amount.bytes;
}

INLINE void hold(struct holding *holding, uint32_t *peak_number, struct amount change)
{
	uint32_t number = load_relaxed(&heap_total.peak_number);

	if (*peak_number != number) {
		*peak_number = number;
		holding->at_peak = holding->live;
	}
	add(&holding->live, change);
}

/* In a sampled heap the table holds twice the size, plus the bit that rounded its count. */
static struct amount sampled_amount(uint64_t stored)
{
	struct weight weight = sampling_weight(stored >> 1, process.options.sample_bytes);

	return (struct amount){ (weight.count >> SAMPLING_FRACTION_BITS) + (stored & 1), weight.bytes };
}

static uint64_t sampled_size(size_t size)
{
	uint64_t fraction =
		sampling_weight(size, process.options.sample_bytes).count % (1U << SAMPLING_FRACTION_BITS);

	return 2 * size + (sampling_random(&heap_thread.random) >> (64 - SAMPLING_FRACTION_BITS) < fraction);
}

INLINE struct amount amount_of(uint64_t stored)
{
	return likely(heap_mode == HEAP_EXACT) ? (struct amount){ 1, stored } : sampled_amount(stored);
}

bool heap_passes_sample_point(size_t size)
{
	static _Atomic uint64_t threads;
	uint64_t interval = process.options.sample_bytes;

	if (!heap_thread.distance) {
		heap_thread.random = hash_mix(process.start_ns + ++threads);
		heap_thread.distance = sampling_distance(&heap_thread.random, interval);
	}
	bool passes = heap_thread.distance <= size + !size;

	heap_thread.distance = passes ? sampling_distance(&heap_thread.random, interval)
				      : heap_thread.distance - (size + !size);
	return passes;
}

static __attribute__((noinline)) void release_foreign(struct record *record, struct amount change,
						      bool temporary)
{
	static THREAD_LOCAL struct pool_run run;
	uint32_t id = load_acquire(&record->others), none = 0;

	if (!id && (id = pool_take(&others_pool, &run, sizeof(struct others))) &&
	    !atomic_compare_exchange_strong(&record->others, &none, id))
		id = none;
	if (!id || !lock_take(&others_at(id)->lock)) {
		profilers_lose(PROFILER_HEAP, id ? LOSS_INTERRUPTED : LOSS_NO_MEMORY, 1);
		return;
	}
	struct others *others = others_at(id);

	hold(&others->holding, &others->peak_number, change);
	if (temporary)
		add(&others->holding.temporary, (struct amount){ -change.count, -change.bytes });
	lock_release(&others->lock);
}

INLINE void count_release(struct heap_recorder *self, const void *address, struct block block)
{
	struct record *record = record_at(block.record);
	struct amount amount = amount_of(block.size), change = { -amount.count, -amount.bytes };
	bool temporary = load_relaxed(&record->owner->last_block) == address;

	if (likely(record->owner == self)) {
		hold(&record->own, &record->peak_number, change);
		record->own.temporary.count += temporary ? amount.count : 0;
		record->own.temporary.bytes += temporary ? amount.bytes : 0;
	} else {
		release_foreign(record, change, temporary);
	}
	heap_total_add(&self->share, (int64_t)change.bytes);
}

RARE static void release_stale(struct heap_recorder *self, struct block block)
{
	count_release(self, self, block); /* any address that is no block's */
}

INLINE void count_allocation(struct heap_recorder *self, struct record *record, size_t size,
			     struct amount amount)
{
	unsigned size_class = size > 1 ? 64 - (unsigned)__builtin_clzll(size - 1) : 0;
	uint32_t others = load_acquire(&record->others);

	add(&record->total, amount);
	hold(&record->own, &record->peak_number, amount);

	uint64_t live = record->own.live.bytes + (others ? others_at(others)->holding.live.bytes : 0);

	record->largest = size > record->largest ? size : record->largest;
	record->highest = live > record->highest ? live : record->highest;
	self->sizes[size_class].count += amount.count;
	self->sizes[size_class].bytes += amount.bytes;
	heap_total_add(&self->share, (int64_t)amount.bytes);
}

INLINE void record_with(struct heap_recorder *self, void *address, size_t size, struct position caller)
{
	struct recorder *recorder = &self->recorder;

	if (unlikely(!recorder_enter(recorder, PROFILER_HEAP, EVENT_NEW))) {
		store_relaxed(&self->last_block, NULL);
		return;
	}
	blocks_prefetch((uintptr_t)address);

	struct path *path = walk_from_call(&recorder->walk, caller.pc, caller.sp, caller.fp);
	struct block stale = { 0 }, block = {
		.size = likely(heap_mode == HEAP_EXACT) ? size : sampled_size(size),
		.record = recorder_record(recorder, path, &records, sizeof(struct record)),
	};

	if (likely(block.record))
		record_at(block.record)->owner = self;

	bool added = likely(block.record) && blocks_add((uintptr_t)address, block, &stale);

	if (unlikely(stale.record))
		release_stale(self, stale);
	if (likely(added))
		count_allocation(self, record_at(block.record), size, amount_of(block.size));
	else
		profilers_lose(PROFILER_HEAP, LOSS_NO_MEMORY, 1);
	store_relaxed(&self->last_block, address);
	heap_thread.serial++;
	recorder_leave(recorder);
	if (unlikely(self->share.wants_snapshot)) {
		self->share.wants_snapshot = false;
		dump_write(&(struct dump_request){ .kind = DUMP_SNAPSHOT });
	}
}

/* For threads that have no recorder of their own, and for everything else that is off the common path. */
static struct heap_recorder *find_recorder(bool may_adopt)
{
	if (heap_thread.recorder)
		return heap_thread.recorder;

	struct thread *thread = threads_for_hook(may_adopt);

	if (!thread)
		profilers_lose(PROFILER_HEAP, LOSS_NO_MEMORY, 1);
	return thread ? (struct heap_recorder *)thread->recorders[PROFILER_HEAP] : NULL;
}

static void put_back(struct heap_recorder *self)
{
	if (self != heap_thread.recorder) {
		heap_total_flush(&self->share);
		store_relaxed(&self->last_block, NULL);
		threads_put_back(self->recorder.thread);
	}
}

static __attribute__((noinline)) void record_slowly(void *block, size_t size, struct position caller)
{
	struct heap_recorder *self = heap_thread.overlooked ? NULL : find_recorder(true);

	if (!self)
		return;
	if (process.options.heap_size != HEAP_SIZE_REQUESTED) {
		size_t usable = real.malloc_usable_size(block);

		usable = usable > size ? usable : size;
		size = process.options.heap_size == HEAP_SIZE_USABLE ? usable : usable - size;
	}
	record_with(self, block, size, caller);
	put_back(self);
}

void *heap_record(void *block, size_t size, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
	struct heap_recorder *self = heap_thread.recorder;

	if (likely(self && !heap_thread.overlooked && process.options.heap_size == HEAP_SIZE_REQUESTED))
		record_with(self, block, size, (struct position){ pc, sp, fp });
	else
		record_slowly(block, size, (struct position){ pc, sp, fp });
	return block;
}

INLINE void release_with(struct heap_recorder *self, struct lock *region, const void *address)
{
	if (likely(recorder_enter(&self->recorder, PROFILER_HEAP, EVENT_RELEASE))) {
		struct block block = blocks_remove(region, (uintptr_t)address);

		if (likely(block.record))
			count_release(self, address, block);
		recorder_leave(&self->recorder);
	}
}

RARE static void release_slowly(struct lock *region, const void *block)
{
	struct heap_recorder *self = find_recorder(false);

	if (self) {
		release_with(self, region, block);
		put_back(self);
	}
}

void heap_release_from(struct lock *region, const void *block)
{
	__builtin_prefetch((const size_t *)block - 1); /* the allocator's miss, overlapped with ours */
	if (likely(heap_thread.recorder))
		release_with(heap_thread.recorder, region, block);
	else
		release_slowly(region, block);
}

struct heap_loan heap_borrow(const void *block)
{
	struct lock *region = blocks_candidate((uintptr_t)block);
	struct heap_recorder *self = region ? find_recorder(false) : NULL;
	struct heap_loan loan = { 0 };

	if (self && recorder_enter(&self->recorder, PROFILER_HEAP, EVENT_RELEASE)) {
		loan = (struct heap_loan){ blocks_remove(region, (uintptr_t)block), load_relaxed(&resets) };
		recorder_leave(&self->recorder);
	}
	if (self)
		put_back(self);
	return loan;
}

void heap_settle_loan(const void *block, struct heap_loan loan, bool freed)
{
	struct heap_recorder *self = find_recorder(false);
	struct block stale;

	if (self && recorder_enter(&self->recorder, PROFILER_HEAP, EVENT_RELEASE)) {
		if (loan.resets == load_relaxed(&resets) && freed)
			count_release(self, block, loan.block);
		else if (loan.resets == load_relaxed(&resets) &&
			 !blocks_add((uintptr_t)block, loan.block, &stale))
			profilers_lose(PROFILER_HEAP, LOSS_NO_MEMORY, 1);
		recorder_leave(&self->recorder);
	}
	if (self)
		put_back(self);
}

void heap_overlook(bool overlooked)
{
	heap_thread.overlooked = overlooked;
}

static bool start(void)
{
	if (!process.options.heap)
		return false;
	heap_bypass_start();
	if (!blocks_start())
		log_warning("the heap is not profiled: ipp could not get memory");
	for (struct counter *counter = counters; counter < counters + COUNTERS; counter++) {
		counter->interval = process.options.sample_bytes;
		counter->is_sampled = counter->interval;
	}
	return true;
}

static void thread_begin(struct recorder *recorder, const struct thread_origin *origin)
{
	heap_thread.recorder = (struct heap_recorder *)recorder;
	heap_total_set_threads(threads_running());
	if (origin->is_first)
		heap_thread.distance = 0; /* a child must not repeat its parent's sample points */
}

static void thread_end(struct recorder *recorder)
{
	struct heap_recorder *self = (struct heap_recorder *)recorder;

	if (recorder_enter(recorder, PROFILER_HEAP, EVENT_RELEASE))
		heap_total_flush(&self->share);
	recorder_leave(recorder);
	self->last_block = NULL;
	heap_thread.recorder = NULL;
	heap_total_set_threads(threads_running() - 1);
}

static void activate(void)
{
	if (blocks_leaves)
		heap_mode = process.options.sample_bytes ? HEAP_SAMPLED : HEAP_EXACT;
}

static struct heap_recorder *recorder_of(const struct thread *thread)
{
	return (struct heap_recorder *)thread->recorders[PROFILER_HEAP];
}

static void settle(void)
{
	struct heap_share all = { 0 };

	FOR_EACH_THREAD(thread) {
		struct heap_recorder *self = recorder_of(thread);

		if (!self->recorder.busy) {
			all.pending_bytes += self->share.pending_bytes;
			self->share.pending_bytes = 0;
		}
	}
	heap_total_flush(&all);
	heap_total_settle();
	counters[MEM_PEAK].error = heap_total_peak_error();
}

static void reset(bool in_fork)
{
	resets++;
	if (blocks_leaves)
		blocks_reset(in_fork);
	heap_total_reset();
	heap_total_set_threads(in_fork ? 1 : threads_running());
	FOR_EACH_THREAD(thread) {
		recorder_of(thread)->share = (struct heap_share){ 0 };
		memset(recorder_of(thread)->sizes, 0, sizeof(recorder_of(thread)->sizes));
	}
}

static void add_holding(struct holding *sum, const struct holding *holding, uint32_t peak_number)
{
	add(&sum->live, holding->live);
	add(&sum->at_peak, peak_number == heap_total.peak_number ? holding->at_peak : holding->live);
	add(&sum->temporary, holding->temporary);
}

/* A record that is read while it changes can come out just below zero. */
static struct value value_of(struct amount amount)
{
	bool is_torn = (int64_t)amount.count < 0 || (int64_t)amount.bytes < 0;

	return is_torn ? (struct value){ 0 } : (struct value){ amount.count, amount.bytes, amount.bytes };
}

static void read_record(uint32_t id, struct value *values)
{
	const struct record *record = record_at(id);
	struct holding sum = { 0 };

	add_holding(&sum, &record->own, record->peak_number);
	if (record->others)
		add_holding(&sum, &others_at(record->others)->holding,
			    others_at(record->others)->peak_number);
	values[MEM_TOTAL] = value_of(record->total);
	values[MEM_MAX] = (struct value){ record->total.count, record->largest, 0 };
	values[MEM_LIVE] = value_of(sum.live);
	values[MEM_LIVE].peak = record->highest;
	values[MEM_PEAK] = value_of(sum.at_peak);
	values[MEM_TEMP] = value_of(sum.temporary);
}

static void clear_record(uint32_t id)
{
	struct record *record = record_at(id);

	record->own = (struct holding){ 0 };
	record->total = (struct amount){ 0 };
	record->largest = record->highest = 0;
	if (record->others)
		others_at(record->others)->holding = (struct holding){ 0 };
}

static void write_facts(void)
{
	heap_total_write_facts();
	for (unsigned size_class = 0; size_class < HEAP_SIZE_CLASSES; size_class++) {
		struct amount sum = { 0 };

		FOR_EACH_THREAD(thread) {
			sum.count += recorder_of(thread)->sizes[size_class].count;
			sum.bytes += recorder_of(thread)->sizes[size_class].bytes;
		}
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

const struct profiler heap_profiler = {
	.counters = counters,
	.counter_count = COUNTERS,
	.recorder_bytes = sizeof(struct heap_recorder),
	.start = start,
	.activate = activate,
	.thread_begin = thread_begin,
	.thread_end = thread_end,
	.settle = settle,
	.review = heap_bypass_review,
	.reset = reset,
	.read = read_record,
	.clear = clear_record,
	.write_facts = write_facts,
};
