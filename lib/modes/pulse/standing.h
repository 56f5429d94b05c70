/* standing.h - finds where every thread stands, for a snapshot and for the dump at a fatal signal. The stacks
 * become the counter THREAD_STACKS of pulse_profiler. Signal-safe.
 *
 * No thread is sent a signal for this, as that could cut a wait short. One that is blocked is walked from
 * outside, one that runs walks its own stack at its next pulse, and one that has been stopped for the dump
 * has done so already. */
#ifndef LIB_MODES_PULSE_STANDING_H
#define LIB_MODES_PULSE_STANDING_H

#include "lib/modes/sampling/sampling.h"

struct standing_recorder {
	struct sampling_recorder sampled;
	bool is_walking;
	_Atomic bool is_asked;
	_Atomic uint32_t answer, stopped_at; /* records, or 0 */
};

struct standing_record {
	uint32_t round, threads;
};

/* The calling thread's pulse calls this. */
void standing_answer(const ucontext_t *context);

/* Says whether running threads have a pulse, and so are worth waiting for. It is called at the start and in
 * the child of a fork. */
void standing_start(bool has_pulse);

/* These are members of pulse_profiler. */
void standing_thread_stops(const ucontext_t *context);
void standing_thread_resumes(void);
void standing_find_all(const struct dump_request *request);
void standing_read(const void *record, struct value *values);

#endif
