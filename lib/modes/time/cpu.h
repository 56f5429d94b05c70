/* cpu.h - the records of time. Running and waiting share them, so that one walk serves PERF_TICKS and
 * WALL_TICKS. Signal-safe. */
#ifndef LIB_MODES_TIME_CPU_H
#define LIB_MODES_TIME_CPU_H

#include "lib/modes/sampling/sampling.h"

/* Any thread may call. Ticks for record 0 count as lost. */
void cpu_charge(uint32_t record, uint64_t ticks, enum labels_state state);

/* With -pr, at each sample of CPU time: this stack also stands for the time spent waiting for a CPU. */
void wall_sample(const ucontext_t *context);

#endif
