/* records.h - the numbers that the heap profiler keeps for each call stack. accounting.c writes them, and
 * heap.c reads them. */
#ifndef LIB_MODES_HEAP_RECORDS_H
#define LIB_MODES_HEAP_RECORDS_H

#include "lib/modes/heap/heap.h"

struct live_counts {
	struct amount live, at_peak, temporary;
};

/* Only the allocating thread, `owner`, writes the numbers, so they need no atomics. Blocks that other threads
 * free are summed in a struct remote_frees. */
struct heap_record {
	struct live_counts own;
	uint32_t peak_number;        /* heap_total.peak_number when `own` last changed */
	_Atomic uint32_t remote;     /* an id in heap_remote_frees, or 0 */
	struct heap_recorder *owner; /* null in what is no record but a struct chunk of pools.c */
	struct amount total;
	uint64_t largest, highest; /* the largest block, and the most bytes that were live at once */
};

/* What other threads have freed of one record's blocks. `live` and `at_peak` are negative, so adding them to
 * the owner's gives the true amounts. The bytes that a pool has handed out of those blocks are taken off here
 * too. */
struct remote_frees {
	struct live_counts counts;
	uint64_t handed_out; /* to be taken off the total */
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
