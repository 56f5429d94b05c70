/* accounting.h - the steps of accounting.c, for pools.c. Signal-safe. */
#ifndef LIB_MODES_HEAP_ACCOUNTING_H
#define LIB_MODES_HEAP_ACCOUNTING_H

#include "lib/modes/heap/records.h"

/* Enters the calling thread's recorder, or a borrowed one. Unless that returns NULL, heap_leave() must
 * follow. The other functions are for the time in between. */
struct heap_recorder *heap_enter(enum event_kind kind);
void heap_leave(struct heap_recorder *self);

/* What a block stands for, given its size in the table, and the size that was asked for. */
struct amount heap_amount_of(uint64_t stored);
uint64_t heap_size_of(uint64_t stored);

void heap_count_allocation(struct heap_recorder *self, uint32_t record, size_t size, struct amount amount);

/* `address` tells whether the block was temporary. */
void heap_count_release(struct heap_recorder *self, const void *address, uint32_t record,
			struct amount amount);

/* Takes bytes, which may be negative, off what is live of one of the record's blocks, and others off its
 * total. `size` is that block's. */
void heap_count_handed_out(struct heap_recorder *self, uint32_t record, size_t size, int64_t live,
			   uint64_t total);

#endif
