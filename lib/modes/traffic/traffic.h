/* traffic.h - records timed calls and their bytes, for --mpi and --io. Signal-safe; errno is kept.
 *
 *	static struct traffic_name name = { "MPI_Send" };
 *	struct traffic_call call;
 *
 *	traffic_begin(&call, &mpi_profiler, ARCH_CALLER(), &name, 0);
 *	rc = next(...);
 *	if (traffic_end(&call)) {
 *		traffic_add_request(&call, MPI_BYTES, bytes);
 *		traffic_leave(&call);
 *	}
 *
 * Counter 0 is the time, and counts the calls. A thread lists the records that it changes, and tells the time
 * axis of them once the bin is over, so a call takes no lock and makes no system call. A long call's time is
 * spread over the bins that it spans; its count and its bytes lie in the last.
 *
 * A dump counts the calls that are in progress, with their time so far. A call within another, as from a
 * signal handler or a callback, takes its time from the outer one. A call need not return: if it is left by
 * longjmp() or an exception, it is counted without its time, and the dump has a warning. */
#ifndef LIB_MODES_TRAFFIC_TRAFFIC_H
#define LIB_MODES_TRAFFIC_TRAFFIC_H

#include "lib/base/clock.h"
#include "lib/modes/traffic/sizes.h"
#include "lib/record/threads.h"

enum { TRAFFIC_SIZED_COUNTERS = 2 }; /* counters 1 and 2 may have the fact `sizes` */

/* The frame in which a call's stack ends. `site` starts as 0. */
struct traffic_name {
	const char *text;
	_Atomic uint32_t site;
};

/* A thread's innermost call in progress. Its time up to `since_ns`, an age of the process, has been added. */
struct traffic_open_call {
	const struct traffic_call *call; /* null if there is none */
	uint64_t since_ns;
	uint32_t record;
	bool is_counted;
};

/* A profiler's own state for a thread begins with this. */
struct traffic_recorder {
	struct recorder base;
	uint64_t base_ticks, base_ns; /* one moment, by clock_ticks() and by process_age_ns() */
	uint64_t bin_end_ns;          /* the changed records have changed in the bin that ends here */
	uint32_t first_changed;
	struct traffic_open_call open;
	struct sizes sizes[TRAFFIC_SIZED_COUNTERS];
};

/* It lies in the hook's frame. */
struct traffic_call {
	struct traffic_recorder *recorder; /* null if the call is not being recorded */
	volatile uintptr_t mark;           /* tells whether the frame is still there */
	struct traffic_open_call outer;
	struct path named; /* up to the name's frame */
	uint32_t record;
	bool has_new_bin;
};

/* The members of a struct profiler whose records are these. Its counters have TIMING_SUM. It must also have a
 * recorder_bytes, and call traffic_thread_begin() and the three functions at the end of this file. */
#define TRAFFIC_PROFILER(count)                                                                             \
	.counter_count = (count), .record_bytes = ((count) + 1) * sizeof(struct tally), .uses_clock = true, \
	.thread_end = traffic_thread_end

void traffic_thread_begin(struct recorder *recorder, const struct thread_origin *origin);
void traffic_thread_end(struct recorder *recorder);

/* Walks the stack and starts the clock. `file` is a site to go below the name, or 0. Returns whether the call
 * is being recorded; traffic_end() may follow either way. */
bool traffic_begin(struct traffic_call *call, struct profiler *profiler, struct position caller,
		   struct traffic_name *name, uint32_t file);

/* Adds the call and its time up to `ticks`. A `file` other than 0 replaces that of traffic_begin(). If it
 * returns true the thread is in its recorder, as after hook_enter(), and traffic_leave() must follow. */
bool traffic_end_at(struct traffic_call *call, uint64_t ticks, uint32_t file);

INLINE bool traffic_end(struct traffic_call *call)
{
	return call->recorder && traffic_end_at(call, clock_ticks(), 0);
}

/* May write a checkpoint. */
void traffic_leave(struct traffic_call *call);

/* Only a record's own thread changes it, so this needs no locked instruction. */
INLINE void traffic_add_to(struct tally *tally, uint64_t count, uint64_t amount)
{
	store_relaxed(&tally->count, load_relaxed(&tally->count) + count);
	store_relaxed(&tally->amount, load_relaxed(&tally->amount) + amount);
}

/* The next three are for the time between traffic_end() and traffic_leave(). */

INLINE void traffic_add(struct traffic_call *call, unsigned counter, uint64_t count, uint64_t amount)
{
	struct tally *tallies = profiler_record(call->recorder->base.profiler, call->record);

	traffic_add_to(&tallies[counter], count, amount);
}

/* Adds one request to counter 1 or 2, and to its histogram. */
INLINE void traffic_add_request(struct traffic_call *call, unsigned counter, uint64_t bytes)
{
	traffic_add(call, counter, 1, bytes);
	sizes_add(&call->recorder->sizes[counter - 1], bytes);
}

/* Makes further amounts go to another file. Returns false, and counts a loss, if there is no memory. */
bool traffic_move(struct traffic_call *call, uint32_t file);

/* Adds to one of the recorder's own records, between hook_enter() and hook_leave(). */
void traffic_add_to_record(struct traffic_recorder *recorder, uint32_t record, unsigned counter,
			   uint64_t count, uint64_t amount);

/* For the profiler's settle(), reset() and write_facts(). */
void traffic_settle(struct profiler *profiler);
void traffic_reset(struct profiler *profiler);
void traffic_write_facts(const struct profiler *profiler);

#endif
