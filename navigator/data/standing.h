/* standing.h - where each thread stood when its dump was written, from the counter THREAD_STACKS. */
#ifndef NAVIGATOR_DATA_STANDING_H
#define NAVIGATOR_DATA_STANDING_H

#include "analyse/transform/thread_groups.h"
#include "navigator/data/slice.h"

struct standing {
	struct view view;    /* by line; it has no values */
	ARRAY(uint32_t) ids; /* by function of the view: its index among the functions of the stacks */
	struct thread_groups groups;
	int64_t threads;
	uint32_t processes; /* that have such stacks */
};

/* Groups the threads within the labels of the scope, whose counter must be THREAD_STACKS. The strings are
 * added to the pool. Call standing_free() even after a failure. */
int standing_read(struct standing *standing, const struct run *run, const struct stacks *stacks,
		  const struct scope *scope, struct strings *strings, struct error *err);
void standing_free(struct standing *standing);

#endif
