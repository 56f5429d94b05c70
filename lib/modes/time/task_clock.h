/* task_clock.h - samples user mode more often than timers can, which fire once per scheduler tick.
 * Signal-safe. A perf event sends SIGPROF. It interrupts only user mode, and so no system call; the kernel's
 * time is still found by the timer. All but the first function are for the calling thread. */
#ifndef LIB_MODES_TIME_TASK_CLOCK_H
#define LIB_MODES_TIME_TASK_CLOCK_H

#include "lib/base/base.h"

#include <signal.h>

/* Once. If the frequency needs this clock and cannot have it, there is a warning. */
void task_clock_start(uint64_t frequency);

/* Each does nothing if there is nothing to do. */
void task_clock_open(void);
void task_clock_close(void);

/* In the child of a fork, which has no perf events. */
void task_clock_forget(void);

bool task_clock_is_open(void);
bool task_clock_owns(const siginfo_t *info);

/* The ticks of user time that have been sampled since the last call. */
uint64_t task_clock_take(void);

#endif
