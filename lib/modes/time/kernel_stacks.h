/* kernel_stacks.h - says what the kernel was doing in a thread's ticks of kernel time. Signal-safe; for the
 * thread itself.
 *
 * A timer's signal comes when the kernel's stack is gone, and a perf event must not signal in the middle of a
 * system call. So a task clock quietly samples the kernel's stacks, each with the pc and sp that it was
 * entered from, and a tick takes the stacks of recent samples that came from its own pc and sp. */
#ifndef LIB_MODES_TIME_KERNEL_STACKS_H
#define LIB_MODES_TIME_KERNEL_STACKS_H

#include "lib/modes/sampling/event_ring.h"
#include "lib/modes/sampling/sampling.h"

/* Starts as zeros. */
struct kernel_stacks {
	struct event_ring ring;
	bool was_tried;
	struct kernel_history *history;
};

/* Counts kernel time, and begins to sample once the process has had enough of it to be worth the cost.
 * Returns whether it has just spent time on that. */
bool kernel_stacks_consider(struct kernel_stacks *stacks, uint64_t kernel_ns);

/* For the state of a thread that ends, or that a fork has left behind. */
void kernel_stacks_end(struct kernel_stacks *stacks, bool in_fork);

/* Charges ticks of kernel time to `path`, the stack of `context`, and to kernel frames below it. */
void kernel_stacks_charge(struct kernel_stacks *stacks, struct sampling_recorder *sampled, struct path *path,
			  const ucontext_t *context, uint64_t ticks);

#endif
