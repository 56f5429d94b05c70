/* records.h - what is kept for each call stack. Private to the heap profiler. */
#ifndef LIB_MODES_HEAP_RECORDS_H
#define LIB_MODES_HEAP_RECORDS_H

#include "lib/modes/heap/heap.h"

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

extern HIDDEN struct pool heap_records, heap_others;
extern HIDDEN _Atomic uint32_t heap_resets;

INLINE struct record *record_at(uint32_t id)
{
	return pool_item(&heap_records, id, sizeof(struct record));
}

INLINE struct others *others_at(uint32_t id)
{
	return pool_item(&heap_others, id, sizeof(struct others));
}

INLINE void add(struct amount *sum, struct amount amount)
{
	sum->count += amount.count;
	sum->bytes += amount.bytes;
}

#endif
