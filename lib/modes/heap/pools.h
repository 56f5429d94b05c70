/* pools.h - the pieces that the host hands out of its own pools, and marks with ipp_pool_alloc().
 * Signal-safe.
 *
 * A piece counts like a block, at the stack that has marked it. If it lies in a recorded block, which is then
 * called a chunk, its bytes are taken off that block's, and it ends with that block at the latest. */
#ifndef LIB_MODES_HEAP_POOLS_H
#define LIB_MODES_HEAP_POOLS_H

#include "lib/modes/heap/heap.h"

/* Offers the functions to ipp.h. */
void pools_start(void);

/* Ends the pieces of a chunk that has been taken out of the table to be freed, and returns the plain block
 * that is left. Its record is 0 if what is being freed is only a piece at the same address; the chunk is then
 * put back. */
RARE struct block pools_end_chunk(struct heap_recorder *self, struct block block);

/* Called when an operator new returns a block that may be a piece. */
RARE void pools_note_new(const void *block);

void pools_reset(void);
void pools_write_facts(void);

#endif
