/* kernel_stacks.h - adds the kernel's own frames to a thread's ticks of kernel time. Signal-safe. Only the
 * thread itself may call.
 *
 * A timer's signal arrives when the kernel's stack is gone, and a perf event must not send a signal in the
 * middle of a system call. So a task clock that sends no signals samples the kernel's stacks into a ring,
 * each with the user-mode pc and sp from which the kernel was entered. A tick then takes the stacks of the
 * recent samples that have its own pc and sp. */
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

/* Adds `kernel_ns` to the process's kernel time, and begins to sample this thread once that is enough to be
 * worth the cost. Returns true if it has just opened the event, which takes time. */
bool kernel_stacks_consider(struct kernel_stacks *stacks, uint64_t kernel_ns);

/* Closes the ring of a thread that ends. With `in_fork` the ring was the parent's, and is only forgotten. */
void kernel_stacks_end(struct kernel_stacks *stacks, bool in_fork);

/* Charges ticks of kernel time to `path`, the stack of `context`, and to kernel frames below it. */
void kernel_stacks_charge(struct kernel_stacks *stacks, struct sampling_recorder *sampled, struct path *path,
			  const ucontext_t *context, uint64_t ticks);

#endif
