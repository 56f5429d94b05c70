/* trace.h - logs the entries and exits of regions, for --trace. See ipp-trace(5).
 * The log is kept in memory, up to --trace-size, and goes to a file only when a dump does. Signal-safe. */
#ifndef LIB_MODES_REGIONS_TRACE_H
#define LIB_MODES_REGIONS_TRACE_H

#include "lib/base/base.h"

struct thread;

/* Call these only if trace_profiler.is_on. */

/* Only `thread` itself may call, after recorder_enter() on its region recorder, which keeps signal handlers
 * and dumps out. `site` is the region's site, and `ticks` is the hook's reading of the clock. Every entry
 * must be followed by its exit, innermost first, however the region ends. Regions that are open at a dump
 * need no call. After a reset or a fork, an exit may come whose entry has been forgotten. */
void trace_enter(struct thread *thread, uint32_t site, uint64_t ticks);
void trace_exit(struct thread *thread, uint32_t site, uint64_t ticks);

#endif
