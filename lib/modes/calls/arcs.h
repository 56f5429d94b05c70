/* arcs.h - what -pg and --count share: counts of calls, each kept as a path of two sites, the caller and the
 * callee. The hooks of arc_hooks.h do the counting, and come here with an arc that is not in their table.
 * Signal-safe. */
#ifndef LIB_MODES_CALLS_ARCS_H
#define LIB_MODES_CALLS_ARCS_H

#include "lib/modes/calls/arc_hooks.h"
#include "lib/record/recorder.h"

/* The hook's addition is not atomic between threads, and could undo a reset. So a reset leaves `count` alone
 * and copies it to `cleared`. */
struct arc_record {
	_Atomic uint64_t count, cleared;
};

extern HIDDEN struct pool arcs_records;

struct arcs_recorder {
	struct recorder recorder;
	struct arc_table *table;

	/* A new arc is added on this stack. The hook has already put the vector registers on the host's,
	 * which takes 2.5 KiB with AVX-512, and a small stack may have no more. */
	_Alignas(16) char stack[8 << 10];
};

/* What differs between -pg and --count. */
struct arcs_mode {
	struct profiler *profiler;
	bool may_adopt;                        /* as for threads_for_hook() */
	uint32_t (*site_of)(uintptr_t callee); /* 0 when there is no memory */
};

/* Counts one call. If `hook_table` is not null, it also enters the arc in the thread's table and stores that
 * table there, so that the hook counts later calls itself. */
void arcs_add(const struct arcs_mode *mode, struct arc_table **hook_table, uintptr_t caller,
	      uintptr_t callee);

/* The members of struct profiler that -pg and --count share. */
void arcs_thread_end(struct recorder *recorder);
void arcs_reset(bool in_fork);
void arcs_read(const void *record, struct value *values);
void arcs_clear(void *record);

#define ARCS_PROFILER_MEMBERS                                                                               \
	.counter_count = 1, .records = &arcs_records, .record_bytes = sizeof(struct arc_record),            \
	.recorder_bytes = sizeof(struct arcs_recorder), .thread_end = arcs_thread_end, .reset = arcs_reset, \
	.read = arcs_read, .clear = arcs_clear

#endif
