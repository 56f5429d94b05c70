/* cpu.h - what the two profilers of time, cpu.c and wall.c, call in each other. Running and waiting share
 * cpu_profiler's trees and records, so that one walk serves both PERF_TICKS and WALL_TICKS. Signal-safe. */
#ifndef LIB_MODES_TIME_CPU_H
#define LIB_MODES_TIME_CPU_H

#include "lib/modes/sampling/sampling.h"

/* Adds ticks that were spent in `state` to a record of cpu_profiler. Any thread may call. Ticks for record 0
 * count as lost. */
void cpu_charge(uint32_t record, uint64_t ticks, enum labels_state state);

/* For a sample handler that has done slow work of the library's: charges the ticks that have fallen due
 * meanwhile to [ipp overhead], so that the next sample does not get them. */
void cpu_charge_overhead(const ucontext_t *context);

/* cpu.c calls this at each sample under -pr. It charges the time for which the thread has lately waited for a
 * CPU to the interrupted stack. */
void wall_sample(const ucontext_t *context);

#endif
