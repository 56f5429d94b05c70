/* arcs.h - what -pg and --count share: counts of calls, each kept as a stack of the caller and the callee.
 * The hooks of arch/calls.h do the counting; this is where they come with an arc that is new. Signal-safe. */
#ifndef LIB_MODES_CALLS_ARCS_H
#define LIB_MODES_CALLS_ARCS_H

#include "lib/modes/calls/arc_hooks.h"
#include "lib/record/recorder.h"

/* The hook's addition is not atomic between threads, so a reset leaves the count alone. */
struct arc_record {
	_Atomic uint64_t count, cleared;
};

extern HIDDEN struct pool arcs_records;

struct arcs_recorder {
	struct recorder recorder;
	struct arc_table *table;
};

struct arcs_mode {
	struct profiler *profiler;
	bool may_adopt;                        /* as for threads_for_hook() */
	uint32_t (*site_of)(uintptr_t callee); /* 0 when there is no memory */
};

/* Counts one call. Unless `quick` is null, later ones are left to the hook, whose table is at *quick. */
void arcs_add(const struct arcs_mode *mode, struct arc_table **hook_table, uintptr_t caller,
	      uintptr_t callee);

/* The members of struct profiler that -pg and --count share. */
void arcs_thread_end(struct recorder *recorder);
void arcs_reset(bool in_fork);
void arcs_read(const void *record, struct value *values);
void arcs_clear(void *record);

#endif
