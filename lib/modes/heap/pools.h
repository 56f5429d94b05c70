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

/* Counts the release of a chunk that has been taken out of the table, and that of its pieces. */
RARE void pools_release_chunk(struct heap_recorder *self, struct block block);

#endif
