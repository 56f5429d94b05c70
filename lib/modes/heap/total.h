/* total.h - the bytes in use by the whole process: their peak (total.c) and their timeline (timeline.c).
 * Signal-safe.
 *
 * A new peak visits no record; it only raises peak_number. A record compares that number with its own copy
 * when it next changes. If the two differ, what the record holds is what it held at the peak. While there are
 * several threads, each adds to the total in batches, so the peak that is found lies within
 * heap_total_peak_error() of the true one. */
#ifndef LIB_MODES_HEAP_TOTAL_H
#define LIB_MODES_HEAP_TOTAL_H

#include "lib/base/lock.h"

struct heap_total {
	/* Every thread reads this cache line, which is seldom written. batch_bytes is 0 while there is one
	 * thread. */
	_Alignas(64) _Atomic int64_t batch_bytes;
	_Atomic uint32_t peak_number;
	/* recent_high is the highest total since the timeline last read the clock. */
	_Alignas(64) _Atomic int64_t bytes, recent_high, peak;
	/* The bytes in large blocks that seem to have a mapping of their own, and their most since resident.c
	 * last looked. */
	_Atomic int64_t mapped, mapped_high;
};

extern HIDDEN struct heap_total heap_total;

/* What one thread has not yet added to the total, and when it is next to read the clock. Starts as zeros. */
struct heap_batch {
	int64_t pending_bytes, clock_credit;
	uint64_t readings_until_ns, note_due_ns; /* for the time axis; see timeline.c */
	uint64_t sought_ns;                      /* when it last asked for the journal */
	uint8_t wants;                           /* the bits below; the owner clears them */
};

enum { HEAP_LARGE_BYTES = 128 << 10 }; /* the least for which glibc makes a mapping */
enum { HEAP_WANTS_SNAPSHOT = 1, HEAP_WANTS_CHECKPOINT = 2 };

/* One change of what is live. `address` is that of the block, or null if no block has come or gone. */
struct heap_change {
	int64_t bytes;
	uint32_t record;
	const void *address;
};

/* The slow paths of the two functions below. `bytes` is a total above recent_high. */
void heap_total_rise(struct heap_batch *batch, int64_t bytes);
void heap_timeline_check_clock(struct heap_batch *batch, int64_t bytes, uint32_t record, const void *address);

INLINE void heap_total_flush(struct heap_batch *batch)
{
	int64_t bytes = batch->pending_bytes;

	batch->pending_bytes = 0;
	if (*single_threaded)
		store_relaxed(&heap_total.bytes, bytes += load_relaxed(&heap_total.bytes));
	else
		bytes += atomic_fetch_add(&heap_total.bytes, bytes);
	if (bytes > load_relaxed(&heap_total.recent_high))
		heap_total_rise(batch, bytes);
}

/* How many pending bytes are sure not to need heap_total_flush() for the sake of the peak. */
INLINE int64_t heap_total_room(void)
{
	const int64_t room = load_relaxed(&heap_total.recent_high) - load_relaxed(&heap_total.bytes),
		      limit = load_relaxed(&heap_total.batch_bytes);

	return room > limit ? room : limit;
}

/* What a change takes of the clock's credit, which thus lasts for at most about a thousand. */
INLINE int64_t heap_change_cost(int64_t size)
{
	return size + 512;
}

/* Call this after the record has been changed, so that a new peak includes the change. */
INLINE void heap_total_add(struct heap_batch *batch, struct heap_change change)
{
	int64_t bytes = change.bytes, size = (int64_t)magnitude(bytes),
		limit = load_relaxed(&heap_total.batch_bytes);

	batch->clock_credit -= heap_change_cost(size);
	if (unlikely(batch->clock_credit < 0 || size >= HEAP_LARGE_BYTES))
		heap_timeline_check_clock(batch, bytes, change.record, change.address);
	batch->pending_bytes += bytes;
	if ((uint64_t)(batch->pending_bytes + limit) >= 2 * (uint64_t)limit)
		heap_total_flush(batch);
}

/* Makes this moment that of the peak if the total is back at it, for bytes that have only changed hands. */
void heap_total_renew_peak(const struct heap_batch *batch);

void heap_total_set_threads(unsigned running);

/* How far the peak that was found may lie below the true one. */
uint64_t heap_total_peak_error(void);

void heap_total_reset(void);

/* The heap's size when it last asked for a snapshot. */
int64_t heap_total_growth_base(void);

/* About how much of one record may change before the time axis hears of it, given all the bytes that have
 * been allocated. It is 0 if the axis has heard of every change. */
uint64_t heap_timeline_error(uint64_t allocated, bool is_live);

/* Takes the timeline's last point, for the dump that is about to be written. */
void heap_timeline_settle(void);

void heap_timeline_reset(void);
void heap_timeline_write_facts(void);

#endif
