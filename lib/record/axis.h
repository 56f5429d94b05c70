/* axis.h - the time axis: when each record's amounts came about. Signal-safe; errno is kept.
 *
 * The axis keeps "points". A point is what one counter of one record had reached at one time, and the points
 * of that counter and record are a "series". What lies between two points is counted at the later one. So
 * whichever points are missing, a series still adds up to its record; only the times get less exact.
 *
 * Time is cut into bins, of which a series has one point each. They are AXIS_TICK_NS wide at first, and their
 * edges are multiples of that width on the wall clock, so those of all processes line up. They merge in pairs
 * as the run goes on, and when the points have filled their memory.
 *
 * If merging is not enough, a counter is "thinned" by a step, which is a power of two: a point stays only if
 * its series has passed a multiple of the step. Each series has its own random offset, so the points that
 * stay are a fair sample of the amounts, even of series that are much smaller than the step. */
#ifndef LIB_RECORD_AXIS_H
#define LIB_RECORD_AXIS_H

#include "lib/record/profiler.h"

#define AXIS_TICK_NS (10 * NS_PER_MS)

enum { AXIS_MAX_BINS = 1024 };

/* Called at the start, at a reset and in the child of a fork. */
void axis_start(void);
void axis_reset(bool in_fork);

/* Notes that a record has just changed. `age_ns` is from process_age_ns(). The caller is between
 * recorder_enter() and recorder_leave(), or has blocked the signals: a thread must not be parked in here. */
void axis_note(const struct profiler *profiler, uint32_t record, uint64_t age_ns);

/* What process_age_ns() gives, without its system call. It is for the profilers that have `uses_clock`. */
uint64_t axis_age_ns(void);

/* Returns the age at which the bin of `age_ns` ends, with bins as wide as they must be at `now_ns`. What
 * happens until then can be noted later and at once, with an age in that bin. It takes no lock. */
uint64_t axis_bin_end_ns(uint64_t age_ns, uint64_t now_ns);

/* For a profiler that cannot note every change. It calls this whenever it has read the clock, after
 * axis_note(). If a bin has ended since the last call, this looks through all its records for changes, as far
 * as a small share of the run's time allows. */
void axis_scan(const struct profiler *profiler, uint64_t age_ns);

/* The memory that the points take. */
uint64_t axis_bytes(void);

/* The rest is for the writer of a dump, who holds the dump lock. */

enum axis_point_kind {
	POINT_NOTED,   /* by axis_note() */
	POINT_SCANNED, /* by a scan that came in time */
	POINT_VAGUE,   /* by a scan that came late: the change lies somewhere in the last `span` ticks */
};

struct axis_point {
	uint32_t record : 28, kind : 4;
	uint32_t tick;          /* counted from the one in which the process began */
	_Atomic uint32_t older; /* an id, or 0 */
	uint32_t next : 20;     /* in the newest point of a series: the next series of the bucket */
	uint32_t counter : 12;  /* among those of all profilers */
	uint64_t count : 48, span : 16;
	uint64_t value;
};

struct axis_grid {
	uint64_t first_tick; /* the one in which the process began, counted from 1970 */
	unsigned level;      /* a bin has 2^level ticks */
	uint32_t bins;
};

INLINE uint32_t axis_bin(const struct axis_grid *grid, uint32_t tick)
{
	return (uint32_t)(((grid->first_tick + tick) >> grid->level) - (grid->first_tick >> grid->level));
}

/* What is known of one counter's changes that have no point. */
struct axis_doubt {
	unsigned step_bits;              /* 0 unless it has been thinned */
	uint32_t since_tick, until_tick; /* those that thinning does not explain lie between these; the second
					    is UINT32_MAX unless it is scanned */
};

/* Between these two calls points are still added, but none is dropped. The first returns false if there is no
 * axis, and otherwise gives the bins up to `age_ns`. */
bool axis_begin_reading(uint64_t age_ns, struct axis_grid *grid);
void axis_end_reading(void);

/* A quick test, which is false for most records that have none. */
bool axis_may_have_points(uint32_t record);

/* Both return NULL if there is no such point. */
const struct axis_point *axis_newest(const struct profiler *profiler, unsigned counter, uint32_t record);
const struct axis_point *axis_older(const struct axis_point *point);

struct axis_doubt axis_doubt(const struct profiler *profiler, unsigned counter);

/* For the profiler that is scanned: stores for each bin the id from which on records were made only later. */
void axis_births(const struct axis_grid *grid, uint32_t *unborn);

/* Whether thinning by 2^step_bits would keep a point at which the series goes from one value to the other. */
bool axis_keeps(unsigned step_bits, uint32_t record, uint64_t from, uint64_t to);

#endif
