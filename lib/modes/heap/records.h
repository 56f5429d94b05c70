/* records.h - what is kept for each call stack. Private to the heap profiler. */
#ifndef LIB_MODES_HEAP_RECORDS_H
#define LIB_MODES_HEAP_RECORDS_H

#include "lib/modes/heap/heap.h"

struct live_counts {
	struct amount live, at_peak, temporary;
};

/* Only the owner writes here, so it needs no atomics. Other threads' frees are summed apart, below zero. */
struct heap_record {
	struct live_counts own;
	uint32_t peak_number;
	_Atomic uint32_t remote;
	struct heap_recorder *owner;
	struct amount total;
	uint64_t largest, highest;
};

struct remote_frees {
	struct live_counts counts;
	uint32_t peak_number;
	struct lock lock;
};

extern HIDDEN struct pool heap_records, heap_remote_frees;
extern HIDDEN _Atomic uint32_t heap_resets;

INLINE struct heap_record *heap_record_at(uint32_t id)
{
	return pool_item(&heap_records, id, sizeof(struct heap_record));
}

INLINE struct remote_frees *remote_frees_at(uint32_t id)
{
	return pool_item(&heap_remote_frees, id, sizeof(struct remote_frees));
}

INLINE void amount_add(struct amount *sum, struct amount amount)
{
	sum->count += amount.count;
	sum->bytes += amount.bytes;
}

#endif
