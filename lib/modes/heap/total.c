/* total.c - keeps the peak of the heap's total, and asks for the snapshots of --dump-on-growth. */
#include "lib/modes/heap/total.h"

#include "lib/process/process.h"

enum { BATCH_BYTES = 32 << 10 };

struct heap_total heap_total;

static _Atomic uint64_t most_threads;
static _Atomic int64_t growth_base;

void heap_total_rise(struct heap_batch *batch, int64_t bytes)
{
	int64_t peak = load_relaxed(&heap_total.peak), growth = (int64_t)process.options.growth_bytes;

	store_relaxed(&heap_total.recent_high, bytes);
	if (bytes <= peak)
		return;
	if (*single_threaded) {
		store_relaxed(&heap_total.peak, bytes);
		store_relaxed(&heap_total.peak_number, load_relaxed(&heap_total.peak_number) + 1);
	} else {
		while (!atomic_compare_exchange_weak(&heap_total.peak, &peak, bytes))
			if (bytes <= peak)
				return;
		heap_total.peak_number++;
	}
	int64_t base = load_relaxed(&growth_base);

	if (unlikely(growth) && bytes - base >= growth &&
	    atomic_compare_exchange_strong(&growth_base, &base, bytes))
		batch->wants |= HEAP_WANTS_SNAPSHOT;
}

void heap_total_renew_peak(const struct heap_batch *batch)
{
	if (load_relaxed(&heap_total.bytes) + batch->pending_bytes >= load_relaxed(&heap_total.peak))
		heap_total.peak_number++;
}

void heap_total_set_threads(unsigned running)
{
	atomic_raise(&most_threads, running);
	if (load_relaxed(&heap_total.batch_bytes) != (running > 1 ? BATCH_BYTES : 0))
		heap_total.batch_bytes = running > 1 ? BATCH_BYTES : 0;
}

/* Each thread may hold back almost one batch, both at the true peak and at the peak that was found. */
uint64_t heap_total_peak_error(void)
{
	return most_threads > 1 ? UINT64_C(2) * BATCH_BYTES * most_threads : 0;
}

void heap_total_reset(void)
{
	heap_total.bytes = heap_total.recent_high = heap_total.peak = growth_base = 0;
	heap_total.mapped = heap_total.mapped_high = 0;
	most_threads = 0;
}

int64_t heap_total_growth_base(void)
{
	return growth_base;
}
