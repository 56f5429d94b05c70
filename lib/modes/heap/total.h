/* total.h - the bytes in use by the whole process: their peak, and their course in time. Signal-safe.
 *
 * A new peak only raises a number. Each record compares that with its own when it is next changed, and if
 * they differ, what it holds is what it held at the peak. While there are several threads, each adds to the
 * total in batches, so the moment found is one at which the heap was within a stated bound of its true peak.
 */
#ifndef LIB_MODES_HEAP_TOTAL_H
#define LIB_MODES_HEAP_TOTAL_H

#include "lib/base/lock.h"

struct heap_total {
	_Alignas(64) _Atomic int64_t batch_bytes; /* this line is read by every thread, and seldom written */
	_Atomic uint32_t peak_number;
	_Alignas(64) _Atomic int64_t bytes, interval_high, peak;
};

extern HIDDEN struct heap_total heap_total;

/* One thread's part. Starts as zeros. */
struct heap_batch {
	int64_t pending_bytes, clock_credit;
	bool wants_snapshot; /* for --dump-on-growth; the owner clears it */
};

void heap_total_rise(struct heap_batch *batch, int64_t bytes);
void heap_timeline_check_clock(struct heap_batch *batch);

INLINE void heap_total_flush(struct heap_batch *batch)
{
	int64_t bytes = batch->pending_bytes;

	batch->pending_bytes = 0;
	if (*single_threaded)
		store_relaxed(&heap_total.bytes, bytes += load_relaxed(&heap_total.bytes));
	else
		bytes += atomic_fetch_add(&heap_total.bytes, bytes);
	if (bytes > load_relaxed(&heap_total.interval_high))
		heap_total_rise(batch, bytes);
}

/* After the record has been changed. */
INLINE void heap_total_add(struct heap_batch *batch, int64_t bytes)
{
	int64_t limit = load_relaxed(&heap_total.batch_bytes);

	/* Before any large change, and after some hundreds of small ones. */
	batch->clock_credit -= (bytes < 0 ? -bytes : bytes) + 512;
	if (unlikely(batch->clock_credit < 0))
		heap_timeline_check_clock(batch);
	batch->pending_bytes += bytes;
	if ((uint64_t)(batch->pending_bytes + limit) >= 2 * (uint64_t)limit)
		heap_total_flush(batch);
}

void heap_total_set_threads(unsigned running);

/* How far the peak that was found may lie below the true one. */
uint64_t heap_total_peak_error(void);

void heap_total_reset(void);

/* Ends the timeline at this moment. */
void heap_timeline_settle(void);

void heap_timeline_reset(void);
void heap_timeline_write_facts(void);

#endif
