/* counting.h - adds an allocation or a release to the record of its call stack. The caller then adds it to
 * the process's total. It has entered `self`, or stands in for its thread; see journal.h. Signal-safe. */
#ifndef LIB_MODES_HEAP_COUNTING_H
#define LIB_MODES_HEAP_COUNTING_H

#include "lib/modes/heap/records.h"

/* Counts the release of a block that another thread allocated. */
void heap_count_remote_release(struct heap_record *record, struct amount change, bool temporary);

/* Counts the release of a block that was freed through a function without a hook. */
RARE void heap_count_stale(struct heap_recorder *self, struct block block);

/* Adds `change` to what is live. If the heap has had a new peak since the last change, the old amount is
 * first saved as the amount at that peak; see total.h. */
INLINE void change_live(struct live_counts *counts, uint32_t *peak_number, struct amount change)
{
	uint32_t number = load_relaxed(&heap_total.peak_number);

	if (*peak_number != number) {
		*peak_number = number;
		counts->at_peak = counts->live;
	}
	amount_add(&counts->live, change);
}

/* The id of the record of `path`, which is made if need be. Returns 0 if `path` is null or there is no
 * memory. */
INLINE uint32_t record_of(struct heap_recorder *self, struct path *path)
{
	if (likely(path && path->record))
		return path->record;

	const uint32_t id = recorder_record(&self->recorder, path);

	if (id)
		heap_record_at(id)->owner = self;
	return id;
}

INLINE void prefetch_record(uint32_t id)
{
	const char *record = (const char *)heap_record_at(id);

	__builtin_prefetch(record, 1);
	__builtin_prefetch(record + sizeof(struct heap_record) - 1, 1);
}

/* Takes a block out of the table. Its record is 0 if it was not there. */
INLINE struct block remove_block(const void *address)
{
	struct lock *bucket = blocks_candidate((uintptr_t)address);
	struct block block = likely(bucket) ? blocks_remove(bucket, (uintptr_t)address) : (struct block){ 0 };

	if (unlikely(!block.record && block.size))
		profiler_lose(&heap_profiler, LOSS_INTERRUPTED, 1);
	return block;
}

/* `is_latest` tells whether the block was the last that `self` allocated. */
INLINE void count_release_in(struct heap_recorder *self, struct heap_record *record, const void *address,
			     bool is_latest, struct amount amount)
{
	const struct amount change = { -amount.count, -amount.bytes };

	if (likely(record->owner == self)) {
		change_live(&record->own, &record->peak_number, change);
		record->own.temporary.count += amount.count & -(uint64_t)is_latest;
		record->own.temporary.bytes += amount.bytes & -(uint64_t)is_latest;
	} else {
		heap_count_remote_release(record, change,
					  load_relaxed(&record->owner->last_block) == address);
	}
}

INLINE unsigned size_class_of(size_t size)
{
	return 63 - (unsigned)__builtin_clzll(2 * (size - (size > 0)) + 1);
}

INLINE void count_allocation_in(struct heap_recorder *self, struct heap_record *record, size_t size,
				struct amount amount)
{
	const uint32_t remote = load_acquire(&record->remote);

	amount_add(&record->total, amount);
	change_live(&record->own, &record->peak_number, amount);

	const uint64_t live =
		record->own.live.bytes + (unlikely(remote) ? remote_frees_at(remote)->counts.live.bytes : 0);

	record->largest = larger(record->largest, size);
	record->highest = larger(record->highest, live);
	amount_add(&self->sizes[size_class_of(size)], amount);
}

#endif
