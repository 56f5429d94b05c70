/* clock.h - the cheapest monotonic clock of elapsed time, for events that are timed one by one.
 * It is the CPU's counter where the kernel trusts that, and otherwise CLOCK_MONOTONIC. Keep ticks while
 * recording and convert late. Any thread may call; all but clock_start() is signal-safe and keeps errno. */
#ifndef LIB_BASE_CLOCK_H
#define LIB_BASE_CLOCK_H

#include "lib/base/arch.h"
#include "lib/base/base.h"

extern HIDDEN bool clock_is_counter;

/* From the start() of each profiler that needs the clock. */
void clock_start(void);

uint64_t clock_from_libc(void);

/* The read is not fenced, so two that are close together, or on two CPUs, may be a few ticks out of order. */
INLINE uint64_t clock_ticks(void)
{
	if (likely(clock_is_counter))
		return arch_ticks();
	return clock_from_libc();
}

/* As the kernel reads it. This costs about twice as much, but otherwise the CPU reads ahead of up to 100 ns
 * of unfinished work, whose time then goes to whatever comes next. */
INLINE uint64_t clock_ticks_in_order(void)
{
	if (likely(clock_is_counter))
		return arch_ticks_in_order();
	return clock_from_libc();
}

INLINE uint64_t clock_between(uint64_t earlier, uint64_t later)
{
	return (int64_t)(later - earlier) > 0 ? later - earlier : 0;
}

/* Measures the rate again, over the whole run so far; from a profiler's settle(). Until the first call it is
 * good to about one part in a thousand. */
void clock_calibrate(void);

uint64_t clock_span_ns(uint64_t ticks);

/* What CLOCK_MONOTONIC showed when clock_ticks() gave `ticks`. */
uint64_t clock_monotonic_ns(uint64_t ticks);

#endif
