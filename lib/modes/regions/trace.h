/* trace.h - logs the entries and exits of regions, for --trace. See ipp-trace(5).
 * The log is kept in memory, up to --trace-size, and goes to a file only when a dump does. Signal-safe. */
#ifndef LIB_MODES_REGIONS_TRACE_H
#define LIB_MODES_REGIONS_TRACE_H

#include "lib/base/base.h"

struct thread;

/* Call the functions below only if trace_profiler.is_on. */

/* For `thread` itself, inside the bookkeeping of a region's hook, which keeps signal handlers and dumps out.
 * `site` is the region's named frame, and `ticks` the reading of clock_ticks() that the hook has taken.
 * Every entry is followed by its exit, innermost first, however the region ends. Regions that are open at a
 * dump need no call. After a reset or a fork, an exit may come whose entry has been forgotten. */
void trace_enter(struct thread *thread, uint32_t site, uint64_t ticks);
void trace_exit(struct thread *thread, uint32_t site, uint64_t ticks);

#endif
