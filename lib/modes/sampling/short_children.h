/* short_children.h - passes the totals of a forked child that writes no dump to its parent.
 *
 * A child that ends within milliseconds would leave a file with hardly a stack in it, and a shell makes
 * thousands of those. Together they can be most of a job, so their parent counts them under [unsampled]. */
#ifndef LIB_MODES_SAMPLING_SHORT_CHILDREN_H
#define LIB_MODES_SAMPLING_SHORT_CHILDREN_H

#include "lib/record/profiler.h"

/* Called at the start by each profiler that uses the functions below, which are signal-safe. */
void short_children_start(void);

/* Whether this is a forked child whose parent has ended. It needs a dump for whatever it has counted. */
bool short_children_is_orphan(void);

/* Adds to what the parent will take. `index` is the profiler's own, below PROFILER_MAX_COUNTERS. */
void short_children_give(const struct profiler *profiler, unsigned index, uint64_t amount);

/* Returns what this process's children have given since the last call. */
uint64_t short_children_take(const struct profiler *profiler, unsigned index);

/* Adds a warning to the dump if the amount `taken` is a noticeable part of a counter's `total`. */
void short_children_explain(const char *counter, uint64_t taken, uint64_t total);

#endif
