/* accounting.c - enters each allocation and each release into the table of live blocks, the record of the
 * allocating call stack, and the process's total: at once, or by way of the journal. */
#include "lib/modes/heap/accounting.h"

#include "lib/dump/dump.h"
#include "lib/lifecycle/checkpoints.h"
#include "lib/modes/heap/counting.h"
#include "lib/modes/heap/journal.h"
#include "lib/modes/heap/poisson.h"
#include "lib/modes/heap/pools.h"
#include "lib/process/process.h"
#include "lib/record/threads.h"

THREAD_LOCAL struct heap_thread heap_thread;

/* What a sampled block stands for. With --sample-heap the table stores twice the block's size, plus one if
 * its fractional count was rounded up. Its release thus takes off exactly what its allocation added. */
static struct amount sampled_amount(uint64_t stored)
{
	struct weight weight = poisson_weight(stored >> 1, process.options.sample_bytes);

	return (struct amount){ (weight.count >> POISSON_FRACTION_BITS) + (stored & 1), weight.bytes };
}

/* The value to store for a sampled block. Its count is rounded up with a probability equal to the
 * fraction. */
static uint64_t sampled_size(size_t size)
{
	uint64_t fraction =
		poisson_weight(size, process.options.sample_bytes).count % (1U << POISSON_FRACTION_BITS);

	return 2 * size + (poisson_random(&heap_thread.random) >> (64 - POISSON_FRACTION_BITS) < fraction);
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
		heap_thread.distance = poisson_distance(&heap_thread.random, interval);
	}
	bool passes = heap_thread.distance <= size + !size;

	heap_thread.distance = passes ? poisson_distance(&heap_thread.random, interval)
				      : heap_thread.distance - (size + !size);
	return passes;
}

/* Returns the part of a record that any thread may write, locked, or else counts a loss. */
static struct remote_frees *lock_remote(struct heap_record *record)
{
	static THREAD_LOCAL struct pool_run run;
	uint32_t id = load_acquire(&record->remote), none = 0;

	if (!id && (id = pool_take(&heap_remote_frees, &run, sizeof(struct remote_frees))) &&
	    !atomic_compare_exchange_strong(&record->remote, &none, id))
		id = none;
	if (!id || !lock_take(&remote_frees_at(id)->lock)) {
		profiler_lose(&heap_profiler, id ? LOSS_INTERRUPTED : LOSS_NO_MEMORY, 1);
		return NULL;
	}
	return remote_frees_at(id);
}

void heap_count_remote_release(struct heap_record *record, struct amount change, bool temporary)
{
	struct remote_frees *remote = lock_remote(record);

	if (!remote)
		return;
	change_live(&remote->counts, &remote->peak_number, change);
	if (temporary)
		amount_add(&remote->counts.temporary, (struct amount){ -change.count, -change.bytes });
	lock_release(&remote->lock);
}

INLINE void count_amount_released(struct heap_recorder *self, const void *address, uint32_t id,
				  struct amount amount)
{
	count_release_in(self, heap_record_at(id), address, load_relaxed(&self->last_block) == address,
			 amount);
	heap_total_add(&self->batch, (struct heap_change){ -(int64_t)amount.bytes, id, address });
}

INLINE void count_allocation(struct heap_recorder *self, const void *address, uint32_t id, size_t size,
			     struct amount amount)
{
	count_allocation_in(self, heap_record_at(id), size, amount);
	heap_total_add(&self->batch, (struct heap_change){ (int64_t)amount.bytes, id, address });
}

INLINE void count_release(struct heap_recorder *self, const void *address, struct block block)
{
	if (likely(heap_record_at(block.record)->owner) || (block = pools_end_chunk(self, block)).record)
		count_amount_released(self, address, block.record, amount_of(block.size));
}

void heap_count_stale(struct heap_recorder *self, struct block block)
{
	count_release(self, self, block); /* `self` is no block's address, so it is not temporary */
}

RARE static void write_wanted_dumps(struct heap_recorder *self)
{
	uint8_t wants = self->batch.wants;

	self->batch.wants = 0;
	if (wants & HEAP_WANTS_SNAPSHOT)
		dump_write(&(struct dump_request){ .kind = DUMP_SNAPSHOT });
	if (wants & HEAP_WANTS_CHECKPOINT)
		checkpoints_poll();
}

INLINE void dump_if_wanted(struct heap_recorder *self)
{
	if (unlikely(self->batch.wants))
		write_wanted_dumps(self);
}

/* Records an allocation without the journal. The caller has entered `self`. */
static NOINLINE void record_at_once(struct heap_recorder *self, void *address, size_t size, uintptr_t pc,
				    uintptr_t sp, uintptr_t fp)
{
	struct recorder *recorder = &self->recorder;
	const struct position caller = { pc, sp, fp };

	journal_clear(self);
	journal_pass_over(self, address);
	blocks_prefetch((uintptr_t)address);

	struct path *path = recorder_walk(recorder, caller);
	struct block stale = { 0 }, block = {
		.size = likely(heap_mode == HEAP_EXACT) ? size : sampled_size(size),
		.record = record_of(self, path),
	};

	prefetch_record(block.record); /* no load starts early across a bucket's lock */

	bool added = likely(block.record) && blocks_add((uintptr_t)address, block, &stale);

	if (unlikely(stale.record))
		heap_count_stale(self, stale);
	if (likely(added))
		count_allocation(self, address, block.record, size, amount_of(block.size));
	else
		profiler_lose(&heap_profiler, LOSS_NO_MEMORY, 1);
}

INLINE void record_with(struct heap_recorder *self, void *address, size_t size, struct position caller)
{
	struct recorder *recorder = &self->recorder;

	if (unlikely(!recorder_enter(recorder, EVENT_NEW))) {
		store_relaxed(&self->last_block, NULL);
		return;
	}
	if (journal_is_open(self, size))
		journal_add_allocation(self, address, size, caller);
	else
		record_at_once(self, address, size, caller.pc, caller.sp, caller.fp);
	store_relaxed(&self->last_block, address);
	heap_thread.serial++;
	recorder_leave(recorder);
	dump_if_wanted(self);
}

/* The calling thread's recorder or, if it has none, a borrowed one. Follow with put_back(). Returns NULL, and
 * counts a loss, if there is no memory. */
static struct heap_recorder *find_recorder(bool may_adopt)
{
	if (heap_thread.recorder)
		return heap_thread.recorder;

	struct thread *thread = threads_for_hook(may_adopt);

	if (!thread)
		profiler_lose(&heap_profiler, LOSS_NO_MEMORY, 1);
	return thread ? (struct heap_recorder *)threads_recorder(thread, &heap_profiler) : NULL;
}

static void put_back(struct heap_recorder *self)
{
	if (self != heap_thread.recorder) {
		heap_total_flush(&self->batch);
		store_relaxed(&self->last_block, NULL);
		threads_put_back(self->recorder.thread);
	}
}

struct heap_recorder *heap_enter(enum event_kind kind)
{
	struct heap_recorder *self = find_recorder(kind == EVENT_NEW);

	if (self && recorder_enter(&self->recorder, kind)) {
		journal_clear(self);
		return self;
	}
	if (self)
		put_back(self);
	return NULL;
}

void heap_leave(struct heap_recorder *self)
{
	recorder_leave(&self->recorder);
	dump_if_wanted(self);
	put_back(self);
}

/* Handles the rare cases: a thread without a recorder, and the sizes of -mo. */
static NOINLINE void record_slowly(void *block, size_t size, struct position caller)
{
	if (usable_size_is_wanted)
		size = usable_size_of(block, size);

	struct heap_recorder *self = find_recorder(true);

	if (!self)
		return;
	record_with(self, block, size, caller);
	put_back(self);
}

void *heap_record_allocation(void *block, size_t size, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
	struct heap_recorder *self = heap_thread.recorder;

	if (likely(self && !usable_size_is_wanted))
		record_with(self, block, size, (struct position){ pc, sp, fp });
	else
		record_slowly(block, size, (struct position){ pc, sp, fp });
	return block;
}

static NOINLINE void release_at_once(struct heap_recorder *self, const void *address)
{
	journal_clear(self);
	blocks_prefetch((uintptr_t)address);

	const struct block block = remove_block(address);

	if (likely(block.record))
		count_release(self, address, block);
}

INLINE void release_with(struct heap_recorder *self, const void *address)
{
	if (likely(recorder_enter(&self->recorder, EVENT_RELEASE))) {
		if (!journal_is_open(self, 0) || !journal_add_release(self, address))
			release_at_once(self, address);
		recorder_leave(&self->recorder);
	}
}

RARE static void release_slowly(const void *block)
{
	struct heap_recorder *self = find_recorder(false);

	if (self) {
		release_with(self, block);
		put_back(self);
	}
}

INLINE void release(const void *block)
{
	/* free() will read the chunk's header; the two cache misses then overlap. */
	__builtin_prefetch((const size_t *)block - 1);
	if (likely(heap_thread.recorder))
		release_with(heap_thread.recorder, block);
	else
		release_slowly(block);
}

void heap_record_release(const void *block)
{
	release(block);
}

void heap_record_and_free(void *block)
{
	release(block);
	NEXT(free)(block);
}

struct pending_realloc heap_realloc_begin(const void *block)
{
	struct heap_recorder *self = heap_may_know(block) ? heap_enter(EVENT_RELEASE) : NULL;
	struct pending_realloc pending = { 0 };

	if (self) {
		pending = (struct pending_realloc){ remove_block(block), load_relaxed(&heap_resets) };
		/* After the call, the addresses of its pieces may be another thread's. */
		if (pending.block.record && !heap_record_at(pending.block.record)->owner)
			pending.block = pools_end_chunk(self, pending.block);
		heap_leave(self);
	}
	return pending;
}

void heap_realloc_end(const void *block, struct pending_realloc pending, bool freed)
{
	struct heap_recorder *self = heap_enter(EVENT_RELEASE);
	struct block stale;

	if (!self)
		return;
	if (pending.resets == load_relaxed(&heap_resets) && freed)
		count_release(self, block, pending.block);
	else if (pending.resets == load_relaxed(&heap_resets) &&
		 !blocks_add((uintptr_t)block, pending.block, &stale))
		profiler_lose(&heap_profiler, LOSS_NO_MEMORY, 1);
	heap_leave(self);
}

struct amount heap_amount_of(uint64_t stored)
{
	return amount_of(stored);
}

uint64_t heap_size_of(uint64_t stored)
{
	return heap_mode == HEAP_EXACT ? stored : stored >> 1;
}

void heap_count_allocation(struct heap_recorder *self, uint32_t record, size_t size, struct amount amount)
{
	count_allocation(self, NULL, record, size, amount);
}

void heap_count_release(struct heap_recorder *self, const void *address, uint32_t record,
			struct amount amount)
{
	count_amount_released(self, address, record, amount);
}

void heap_count_handed_out(struct heap_recorder *self, uint32_t record, size_t size, int64_t live,
			   uint64_t total)
{
	struct remote_frees *remote = lock_remote(heap_record_at(record));

	if (!remote)
		return;
	change_live(&remote->counts, &remote->peak_number, (struct amount){ .bytes = -(uint64_t)live });
	remote->handed_out += total;
	lock_release(&remote->lock);
	self->sizes[size_class_of(size)].bytes -= total;
	heap_total_add(&self->batch, (struct heap_change){ -live, record, NULL });
}
