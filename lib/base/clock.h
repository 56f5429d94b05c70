/* clock.h - the cheapest monotonic clock of elapsed time, for events that are timed one by one. It is the
 * CPU's counter where the kernel trusts that, and otherwise CLOCK_MONOTONIC. Callers keep ticks while they
 * record, and convert them to nanoseconds late. Any thread may call. All but clock_start() is signal-safe and
 * keeps errno. */
#ifndef LIB_BASE_CLOCK_H
#define LIB_BASE_CLOCK_H

#include "lib/base/arch.h"
#include "lib/base/base.h"

extern HIDDEN bool clock_is_counter;

/* Chooses the clock. It is called at the start for each profiler that needs the clock; only the first call
 * counts. */
void clock_start(void);

uint64_t clock_from_libc(void);

/* Reads the clock without a fence. Two readings that are close together, or on two CPUs, may be a few ticks
 * out of order. */
INLINE uint64_t clock_ticks(void)
{
	if (likely(clock_is_counter))
		return arch_ticks();
	return clock_from_libc();
}

/* Reads the clock after a fence, as the kernel does. This costs about twice as much as clock_ticks(). Without
 * the fence, the CPU may read the counter while up to 100 ns of earlier work is unfinished, and that time is
 * then charged to whatever comes next. */
INLINE uint64_t clock_ticks_in_order(void)
{
	if (likely(clock_is_counter))
		return arch_ticks_in_order();
	return clock_from_libc();
}

/* Returns later - earlier, or 0 if the two readings are out of order. */
INLINE uint64_t clock_between(uint64_t earlier, uint64_t later)
{
	return (int64_t)(later - earlier) > 0 ? later - earlier : 0;
}

/* Measures the length of a tick again, over the whole run so far. Profilers call this from settle(). Until
 * then, conversions are good to about one part in a thousand. */
void clock_calibrate(void);

/* Calls clock_calibrate() if the run has become twice as long since its last call. */
void clock_keep_calibrated(uint64_t ticks);

uint64_t clock_span_ns(uint64_t ticks);

/* What CLOCK_MONOTONIC showed when clock_ticks() gave `ticks`. */
uint64_t clock_monotonic_ns(uint64_t ticks);

/* CLOCK_MONOTONIC, to a few microseconds and without a system call. */
uint64_t clock_now_ns(void);

#endif
