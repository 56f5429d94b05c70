/* read_budget.h - decides how much of its binaries a process may read for a dump. The allowance grows with
 * the CPU time or the elapsed time, so that short processes and frequent snapshots do not pay for huge files.
 * The caller holds the dump lock. Signal-safe. */
#ifndef LIB_DUMP_READ_BUDGET_H
#define LIB_DUMP_READ_BUDGET_H

#include "lib/base/base.h"

/* Each purpose has an allowance of its own. */
enum read_purpose { READ_CHECKSUMS, READ_SYMBOLS, READ_GENERATED_NAMES, READ_PURPOSES };

/* Starts a dump. `end` is the field of the process fact that says why it is written. */
void read_budget_begin(const char *end, uint64_t cpu_ns);

/* Whether this process reads at all. In a large job most ranks leave that to a few. */
bool read_budget_has_reader(void);

/* Takes the bytes from the allowance, or returns false and takes nothing. */
bool read_budget_take(enum read_purpose purpose, uint64_t bytes);

/* The moment on CLOCK_MONOTONIC at which reading must stop, however slow the file system is. The time runs
 * from the dump's first call for that purpose. */
uint64_t read_budget_deadline_ns(enum read_purpose purpose);

void read_budget_after_fork(void);

#endif
