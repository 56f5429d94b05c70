/* growth.c - a reading needs a file, and with several threads a thread of its own. getrusage() needs neither,
 * and so tells between the readings whether the size has reached a new high. */
#include "lib/modes/pulse/growth.h"

#include "lib/base/private_fds.h"
#include "lib/base/sys.h"
#include "lib/lifecycle/checkpoints.h"
#include "lib/modes/heap/total.h"
#include "lib/modes/pulse/memory_limit.h"
#include "lib/modes/pulse/resident.h"
#include "lib/process/process.h"
#include "lib/record/axis.h"
#include "lib/record/dump_lock.h"
#include "lib/record/helper_thread.h"
#include "lib/record/threads.h"

#include <sys/resource.h>

/* The time between two calls of getrusage(): near a limit, while the size grows, and otherwise. */
#define NEAR_GLANCE_NS (2 * NS_PER_MS)
#define GROWING_GLANCE_NS (15 * NS_PER_MS)
#define STEADY_GLANCE_NS (60 * NS_PER_MS)
#define FIRST_LOOK_NS (100 * NS_PER_MS)

enum {
	/* Readings may take a part of the run's time, and while the size grows a larger one. */
	STEADY_FREE_NS = 100000,
	STEADY_PART = 8000,
	GROWING_FREE_NS = 500000,
	GROWING_PART = 6000,
	READING_STEP_PART = 20, /* of the size */
	RARE_STEP_PART = 4,
	RARE_READINGS = 200, /* in the run so far */

	LEAST_BYTES_FOR_LIMIT = 32 << 20,
	LEAST_BYTES_FOR_CHECKPOINT = 128 << 20,
	CHECKPOINT_STEP_PART =
		16, /* of the size, so that even an unknown limit is met within its last tenth */

	/* In thousandths of the limit: where it is near, the step between checkpoints there, and the least
	 * between looks at it. */
	NEAR_LIMIT = 910,
	NEAR_STEP = 25,
	LEAST_LOOK_STEP = 5,

	FASTEST_BYTES_PER_NS = 8, /* at which one thread can touch new memory */
};

static struct {
	_Atomic uint64_t glance_ns;  /* when the next is due */
	_Atomic bool is_claimed;     /* guards the rest */
	uint64_t kernels_high, high; /* the first may be that of an earlier program */
	uint64_t read_ns, read_high, noted_high, spent_ns;
	uint64_t look_high, urgent_used, checkpoint_high; /* the sizes at which the next of each is due */
	uint64_t room_high; /* about where this process would bring the limit near; 0 before the first look */
	int64_t snapshot_excess, snapshot_heap;
	bool has_excess;
} growth;

static uint64_t kernels_high(void)
{
	struct rusage usage = { 0 };

	SYS(getrusage, RUSAGE_THREAD, &usage);
	return (uint64_t)usage.ru_maxrss << 10;
}

void growth_start(void)
{
	growth = (__typeof__(growth)){ .look_high = process.options.no_checkpoint ? UINT64_MAX
										  : LEAST_BYTES_FOR_LIMIT,
				       .kernels_high = kernels_high(),
				       .checkpoint_high = LEAST_BYTES_FOR_CHECKPOINT };
}

/* Other processes may share the limit, and are taken to grow as this one does. The next look is half way to
 * where a checkpoint will be urgent. A limit that is near at the first look is not this process's doing. */
static void look_at_limit(const struct memory_sizes *sizes)
{
	struct memory_limit limit = memory_limit_nearest(sizes);
	uint64_t unit = limit.bytes / 1000, mark = larger(NEAR_LIMIT * unit, growth.urgent_used);

	if (!unit || !limit.used) {
		growth.look_high = 2 * growth.high;
		growth.room_high = UINT64_MAX;
		return;
	}
	if (limit.used >= mark && growth.urgent_used)
		checkpoints_hasten(true);
	if (limit.used >= mark || !growth.urgent_used)
		growth.urgent_used = limit.used + NEAR_STEP * unit;
	mark = larger(mark, growth.urgent_used);

	uint64_t step = larger((mark - limit.used) / 2, LEAST_LOOK_STEP * unit);

	/* Another limit may be the nearest by then. */
	step = (uint64_t)((unsigned __int128)step * sizes->resident / larger(limit.used, sizes->resident));
	growth.room_high = growth.high + step;
	growth.look_high = growth.high + smaller(step, larger(growth.high, LEAST_BYTES_FOR_LIMIT));
}

static void read_locked(void *age_ns)
{
	struct memory_sizes sizes = resident_read(*(const uint64_t *)age_ns);

	growth.read_high = growth.high = larger(growth.high, sizes.resident);
	if (growth.high >= growth.look_high)
		look_at_limit(&sizes);
}

static void note_high_locked(void *age_ns)
{
	resident_note(*(const uint64_t *)age_ns, growth.noted_high = growth.high);
}

static bool has_grown(uint64_t from, unsigned part)
{
	return growth.high > from + from / part;
}

/* A reading that needs a thread is rare, since debuggers and the program itself can see that thread. There is
 * one where growth has stopped, since that may be the peak. */
static bool wants_reading(uint64_t age_ns, bool is_growing)
{
	const uint64_t since_ns = age_ns - growth.read_ns;

	if (growth.high >= growth.look_high || since_ns >= NS_PER_SECOND + age_ns / RARE_READINGS)
		return true;
	if (!is_growing && growth.high >= LEAST_BYTES_FOR_LIMIT &&
	    has_grown(growth.read_high, READING_STEP_PART))
		return true;
	if (!private_fds_are_own && threads_running() + helper_threads_running() > 1)
		return growth.high >= LEAST_BYTES_FOR_LIMIT && has_grown(growth.read_high, RARE_STEP_PART);
	return (has_grown(growth.read_high, READING_STEP_PART) &&
		growth.spent_ns <= GROWING_FREE_NS + age_ns / GROWING_PART) ||
	       (since_ns >= larger(AXIS_TICK_NS, age_ns / AXIS_MAX_BINS) &&
		growth.spent_ns <= STEADY_FREE_NS + age_ns / STEADY_PART);
}

/* Elapsed time would also count the wait for a busy CPU. */
static void read_if_due(uint64_t age_ns, bool is_growing)
{
	if (wants_reading(age_ns, is_growing)) {
		uint64_t before_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);

		if (dump_lock_try_with_files(read_locked, &age_ns))
			growth.read_ns = age_ns;
		growth.spent_ns += sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
	} else if (has_grown(larger(growth.noted_high, growth.read_high), READING_STEP_PART)) {
		dump_lock_try(note_high_locked, &age_ns);
	}
}

/* The heap's own growth has its snapshots already, so only what the resident size has beyond it counts. */
static bool wants_snapshot(void)
{
	int64_t excess = (int64_t)growth.high - (int64_t)resident_own_bytes() - heap_total.peak,
		heap = heap_total_growth_base();
	bool is_wanted = growth.has_excess && heap == growth.snapshot_heap &&
			 excess - growth.snapshot_excess >= (int64_t)process.options.growth_bytes;

	if (is_wanted || !growth.has_excess || heap != growth.snapshot_heap) {
		growth.snapshot_excess = excess > 0 ? excess : 0;
		growth.snapshot_heap = heap;
		growth.has_excess = true;
	}
	return is_wanted;
}

static uint64_t time_to_next_glance(uint64_t age_ns, bool is_growing)
{
	uint64_t room = growth.room_high > growth.high ? growth.room_high - growth.high : 0;
	uint64_t safe_ns = process.options.no_checkpoint
				   ? UINT64_MAX
				   : room / FASTEST_BYTES_PER_NS / larger(threads_running(), 1);

	if (process.options.growth_bytes || age_ns < FIRST_LOOK_NS)
		return NEAR_GLANCE_NS;
	return larger(NEAR_GLANCE_NS, smaller(safe_ns, is_growing ? GROWING_GLANCE_NS : STEADY_GLANCE_NS));
}

bool growth_watch(uint64_t age_ns, bool may_dump)
{
	if (age_ns < load_relaxed(&growth.glance_ns) || atomic_exchange(&growth.is_claimed, true))
		return false;

	const uint64_t high = kernels_high();

	const bool is_growing = high > growth.kernels_high + growth.kernels_high / 100;

	if (!growth.room_high && age_ns >= FIRST_LOOK_NS && !process.options.no_checkpoint)
		growth.look_high = 0;
	if (high > growth.kernels_high)
		growth.high = growth.kernels_high = high;
	read_if_due(age_ns, is_growing);
	if (growth.high >= growth.checkpoint_high) {
		growth.checkpoint_high = growth.high + growth.high / CHECKPOINT_STEP_PART;
		checkpoints_hasten(false);
	}

	bool is_wanted = may_dump && process.options.growth_bytes && wants_snapshot();

	growth.glance_ns = age_ns + time_to_next_glance(age_ns, is_growing);
	growth.is_claimed = false;
	return is_wanted;
}
