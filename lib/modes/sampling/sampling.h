/* sampling.h - what the sources that take samples share: trees whose labels say in which state the thread
 * was. Signal-safe. Paths are null when there is no memory. */
#ifndef LIB_MODES_SAMPLING_SAMPLING_H
#define LIB_MODES_SAMPLING_SAMPLING_H

#include "lib/record/labels.h"
#include "lib/record/recorder.h"

struct sampling_recorder {
	struct recorder recorder;
	_Atomic uint32_t labels;
};

/* Sets the labels of the walks that follow, and returns the walk. */
struct walk *sampling_walk(struct sampling_recorder *sampled, uint32_t labels, enum labels_state state);

/* The record of `path`, or 0. */
uint32_t sampling_record(struct sampling_recorder *sampled, struct path *path);

/* Takes the result of a walk. If that is inside this library, as walk_library_caller() decides, it is cut to
 * end in [ipp overhead]. */
struct path *sampling_mark_overhead(struct walk *walk, struct path *path, bool only_leaf);

/* The stack that a signal has interrupted. Inside the library's hooks, it ends in [ipp overhead]. */
struct path *sampling_here(struct sampling_recorder *sampled, const ucontext_t *context,
			   enum labels_state state);

/* The calling thread's start routine, followed by `leaf`: the place for what has no stack. */
uint32_t sampling_origin_record(struct sampling_recorder *sampled, const struct thread_origin *origin,
				enum labels_state state, uint32_t leaf);

/* Raises *mark to `value`, and returns by how much. Whoever raises it counts the difference. */
uint64_t sampling_advance(_Atomic uint64_t *mark, uint64_t value);

/* A thread's CPU clocks. The first two count whole scheduler ticks. */
enum sampling_clock { SAMPLING_ALL_TICKS, SAMPLING_USER_TICKS, SAMPLING_EXACT };

uint64_t sampling_clock_ns(int tid, enum sampling_clock kind);

/* A part of `period`, the nth of a sequence that covers it evenly. Short threads that start at these phases
 * add up to the right time with far less noise than random ones would leave. The first is a half: plain
 * rounding. */
uint64_t sampling_phase(uint64_t n, uint64_t period);

#endif
