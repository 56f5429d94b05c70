/* sampling.h - what the sampling profilers share. Their trees have a root for each state of a thread: in user
 * mode, in the kernel, or waiting. Signal-safe. When there is no memory, a path is null and a record is 0. */
#ifndef LIB_MODES_SAMPLING_SAMPLING_H
#define LIB_MODES_SAMPLING_SAMPLING_H

#include "lib/record/labels.h"
#include "lib/record/recorder.h"

struct sampling_recorder {
	struct recorder recorder;
	_Atomic uint32_t labels; /* the sampled thread's labels, with the sample's state */
};

/* Sets the labels of the walks that follow, and returns the walk. */
struct walk *sampling_walk(struct sampling_recorder *sampled, uint32_t labels, enum labels_state state);

/* Returns the record of `path`, and makes it if need be. */
uint32_t sampling_record(struct sampling_recorder *sampled, struct path *path);

/* Walks the stack that a signal has interrupted, and joins it. Inside the library's hooks, the path ends in
 * [ipp overhead]. */
struct path *sampling_here(struct sampling_recorder *sampled, const ucontext_t *context,
			   enum labels_state state);

/* Returns the record of a path that is made of the calling thread's stack from origin->caller, then
 * origin->routine, and then the site `leaf`. With a thread's start routine, that is where costs go that have
 * no stack of their own. */
uint32_t sampling_origin_record(struct sampling_recorder *sampled, const struct thread_origin *origin,
				enum labels_state state, uint32_t leaf);

/* Raises *mark to `value` atomically, and returns by how much it rose. If each caller charges what it gets
 * back, a signal handler and another thread never count the same amount twice. */
uint64_t sampling_advance(_Atomic uint64_t *mark, uint64_t value);

/* A thread's CPU clocks, in the kernel's numbering. The first two advance by whole scheduler ticks. */
enum sampling_clock { SAMPLING_ALL_TICKS, SAMPLING_USER_TICKS, SAMPLING_EXACT };

/* Reads a clock of any thread in this process. Returns 0 if the thread has ended. */
uint64_t sampling_clock_ns(int tid, enum sampling_clock kind);

/* Returns the nth of a sequence of offsets that cover `period` evenly. If each thread starts that far into
 * its first period, the ticks of many short threads add up to the right time, with far less noise than random
 * offsets would leave. */
uint64_t sampling_phase(uint64_t n, uint64_t period);

/* The n for a process's first thread, chosen so that the ticks of many short processes add up too. */
uint64_t sampling_first_phase(void);

#endif
