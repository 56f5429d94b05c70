/* doubts.h - notices when a busy machine has made the stacks of time less sure, and says so in the dump. The
 * totals are right all the same. Signal-safe. */
#ifndef LIB_MODES_TIME_DOUBTS_H
#define LIB_MODES_TIME_DOUBTS_H

#include <stdint.h>

void doubts_start(void);
void doubts_reset(void);

/* Notes a sample that stands for `ticks` periods, of which `kernel_ns` were spent in the kernel. A sample
 * that has waited for a long system call to end is not late. */
void doubts_note_sample(uint64_t ticks, uint64_t period_ns, int64_t kernel_ns);

/* These write a warning if there is reason to. The ticks are the totals of the counters. */
void doubts_explain_lumps(const char *counter, uint64_t ticks);
void doubts_explain_theft(const char *counter, uint64_t cpu_ticks, uint64_t wall_ticks);

#endif
