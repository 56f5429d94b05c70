/* task_clock.h - samples user mode more often than CPU timers can, which fire at most once per scheduler
 * tick.
 *
 * perf's task clock sends SIGPROF at each sample. It samples only user mode, so it interrupts no system call,
 * and time in the kernel is still found by the timer of cpu.c. All functions but the first act on the calling
 * thread. Signal-safe. */
#ifndef LIB_MODES_TIME_TASK_CLOCK_H
#define LIB_MODES_TIME_TASK_CLOCK_H

#include "lib/base/base.h"

#include <signal.h>

/* Call once, to decide whether the frequency needs this clock. If it does and perf refuses, there is a
 * warning. */
void task_clock_start(uint64_t frequency);

/* Opening does nothing if the clock is not used, is open already or has failed in this thread. Closing does
 * nothing if it is not open. */
void task_clock_open(void);
void task_clock_close(void);

/* Marks the clock as closed in the child of a fork, which inherits no ring. */
void task_clock_forget(void);

bool task_clock_is_open(void);
bool task_clock_owns(const siginfo_t *info);

/* The ticks of user time that have been sampled since the last call. */
uint64_t task_clock_take(void);

#endif
