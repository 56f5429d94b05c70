/* pieces.h - the parts of mappings that are still mapped, in the order of their addresses. They must not
 * overlap. The functions are signal-safe, and the caller must keep other threads out. */
#ifndef LIB_MODES_RESOURCES_PIECES_H
#define LIB_MODES_RESOURCES_PIECES_H

#include "lib/base/pool.h"

/* Later mappings have higher stamps. */
struct piece {
	uintptr_t start, end;
	uint64_t stamp;
	uint32_t record;
};

/* Starts as zeros. */
struct pieces {
	struct pool nodes;
	struct pool_run run;
	uint32_t root, first_free;
};

/* Returns false when there is no memory, which cannot happen right after a removal. */
bool pieces_add(struct pieces *pieces, struct piece piece);

/* There must be a piece with this start. */
void pieces_remove(struct pieces *pieces, uintptr_t start);

/* The highest piece that starts below `address`, or one of zeros if there is none. */
struct piece pieces_below(struct pieces *pieces, uintptr_t address);

/* Drops all pieces without looking at them, since a fork may have caught another thread among them. */
void pieces_forget(struct pieces *pieces);

#endif
