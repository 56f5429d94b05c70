/* timeline.c - the size of the heap and the resident set size over time, and the moment of the peak. */
#include "lib/modes/heap/total.h"

#include "lib/base/sys.h"
#include "lib/dump/format.h"
#include "lib/lifecycle/checkpoints.h"
#include "lib/modes/heap/journal.h"
#include "lib/options/values.h"
#include "lib/process/process.h"
#include "lib/record/axis.h"
#include "lib/record/helper_thread.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>

enum { CLOCK_CREDIT = 512 << 10, MAX_POINTS = 512 };

#define FIRST_INTERVAL_NS (4 * NS_PER_MS)
#define NS_PER_READING (16 * NS_PER_MS) /* see spend_credit() */
#define SPARE_READINGS_NS (256 * NS_PER_READING)
#define NOTE_INTERVAL_NS (10 * NS_PER_MS)
#define RESIDENT_AGE_NS (32 * NS_PER_MS)

enum { MAPPED_HEADER_BYTES = 128, LIVE_STEPS = 64 };
enum { MOVED_PART = 32 }; /* of the highest resident size */

/* One interval of the timeline: its end, the highest total within it, and the resident bytes at its end. */
struct point {
	uint64_t time_ns, heap, rss;
};

/* The last reading of the resident size, and the heap at that moment. */
struct reading {
	uint64_t bytes, until_ns;
	int64_t heap;
};

static struct {
	struct lock lock;
	struct point points[MAX_POINTS], last;
	unsigned count, doublings;
	uint64_t highest_rss; /* at the last point */
	struct reading reading;
	_Atomic uint64_t due_ns, clock_ns, peak_ns;
	_Atomic uint64_t earlier_high; /* from the last point to the last reading of the clock */
	_Atomic uint32_t timed_peak;
	_Atomic uint64_t notes;
	_Atomic int64_t noted_heap;
	_Atomic bool has_missed_changes;
} timeline;

/* The caller must be free to open a file; see private_fds.h. */
static uint64_t read_resident(void)
{
	char text[128], *field;
	uint64_t pages = 0;

	if (sys_read_file("/proc/thread-self/statm", text, sizeof(text)) <= 0 || !(field = strchr(text, ' ')))
		return 0;
	field[1 + strcspn(field + 1, " ")] = '\0';
	return values_number(field + 1, &pages) ? pages * getauxval(AT_PAGESZ) : 0;
}

/* This runs inside malloc(). If the host has other threads, a descriptor could get in their way, and a thread
 * with private ones is too much to start here. The result is then 0. */
static uint64_t read_resident_in_hook(void)
{
	const uint64_t mask = sys_block_signals();
	const uint64_t bytes =
		*single_threaded || sys_thread_count() == 1 + helper_threads_running() ? read_resident() : 0;

	sys_restore_signals(mask);
	return bytes;
}

/* The resident size for a point, or 0 if it is unknown. With cold caches a reading takes 50 us, over 1% of
 * the first intervals, so one serves several points unless the heap moves. getrusage() is cheap, but tells
 * only the highest size so far, which is the interval's own if it has risen. */
static uint64_t resident_in_hook(uint64_t now)
{
	struct rusage usage = { 0 };
	const int64_t heap = load_relaxed(&heap_total.bytes), moved = heap - timeline.reading.heap;

	SYS(getrusage, RUSAGE_SELF, &usage);

	const uint64_t before = timeline.highest_rss, highest = (uint64_t)usage.ru_maxrss << 10,
		       risen = before && highest > before ? highest : 0;

	timeline.highest_rss = highest;
	if (now >= timeline.reading.until_ns || magnitude(moved) > highest / MOVED_PART)
		timeline.reading = (struct reading){ read_resident_in_hook(), now + RESIDENT_AGE_NS, heap };
	else if (risen && timeline.reading.bytes)
		timeline.reading.bytes = risen;
	return timeline.reading.bytes ?: risen;
}

static struct point point_at(uint64_t now)
{
	uint64_t high = larger(timeline.earlier_high, at_least_zero(heap_total.recent_high));

	return (struct point){ .time_ns = now, .heap = larger(high, at_least_zero(heap_total.bytes)) };
}

static uint64_t interval_ns(void)
{
	return FIRST_INTERVAL_NS << timeline.doublings;
}

/* When the timeline is full, neighbouring points are merged and later intervals are twice as long. */
static void add_point(struct point point)
{
	struct point *points = timeline.points;

	if (timeline.count == MAX_POINTS) {
		for (size_t i = 0; i < MAX_POINTS; i += 2)
			points[i / 2] = (struct point){ points[i + 1].time_ns,
							larger(points[i].heap, points[i + 1].heap),
							larger(points[i].rss, points[i + 1].rss) };
		timeline.count /= 2;
		timeline.doublings++;
	}
	points[timeline.count++] = point;
	timeline.earlier_high = 0;
}

/* The clock is read before each large change. If it was last read long ago, the heap has been quiet since,
 * and a high from before must not be spread over that time. */
static void mark_start_of_quiet(uint64_t last_reading, uint64_t now)
{
	uint64_t last_point = timeline.count ? timeline.points[timeline.count - 1].time_ns : 0;

	if (last_reading > last_point && now > last_reading + interval_ns())
		add_point((struct point){ .time_ns = last_reading, .heap = timeline.earlier_high });
}

static void close_interval(uint64_t last_reading, uint64_t now)
{
	mark_start_of_quiet(last_reading, now);

	struct point point = point_at(now);

	heap_total.recent_high = 0;
	point.rss = resident_in_hook(now);
	add_point(point);
	timeline.due_ns = process_age_ns() + interval_ns();
}

/* Returns the process's age. Reading the clock at each new peak would be slow, so a peak gets the time of the
 * last reading before it. */
static uint64_t read_clock(void)
{
	uint64_t now = process_age_ns();
	uint32_t number = load_relaxed(&heap_total.peak_number);

	if (number != load_relaxed(&timeline.timed_peak)) {
		store_relaxed(&timeline.timed_peak, number);
		store_relaxed(&timeline.peak_ns, load_relaxed(&timeline.clock_ns));
	}
	store_relaxed(&timeline.clock_ns, now);
	return now;
}

/* With threads, the total may not have changed at all since the last reading. */
static void fold_recent_high(void)
{
	atomic_raise(&timeline.earlier_high,
		     larger(at_least_zero(atomic_exchange(&heap_total.recent_high, 0)),
			    at_least_zero(load_relaxed(&heap_total.bytes))));
}

/* A thread that seldom allocates reads the clock each time, so its times are exact. Each such reading uses up
 * some milliseconds, and the thread may be a few seconds ahead. The credit of the others varies, so that a
 * loop's rhythm cannot hide one of its stacks from the time axis. Returns whether the thread is of the first
 * kind. */
static bool spend_credit(struct heap_batch *batch, uint64_t now)
{
	uint64_t until = larger(batch->readings_until_ns, now) + NS_PER_READING;

	if (until <= now + SPARE_READINGS_NS) {
		batch->readings_until_ns = until;
		batch->clock_credit = 0;
		return true;
	}
	batch->clock_credit = CLOCK_CREDIT - (int64_t)(hash_mix(now) % (CLOCK_CREDIT / 4));
	if (!load_relaxed(&timeline.has_missed_changes))
		timeline.has_missed_changes = true;
	return false;
}

static uint64_t live_step(void)
{
	return larger(CLOCK_CREDIT, at_least_zero(load_relaxed(&heap_total.peak)) / LIVE_STEPS);
}

/* A note costs several cache misses. So a busy thread gives the axis only its large changes, one for each
 * step that the heap moves, and a few of the others. */
static void tell_axis(struct heap_batch *batch, bool is_wanted, int64_t bytes, uint32_t record, uint64_t now)
{
	const int64_t heap = load_relaxed(&heap_total.bytes) + bytes,
		      moved = heap - load_relaxed(&timeline.noted_heap);

	if (is_wanted || now >= batch->note_due_ns || magnitude(moved) >= live_step() / 2) {
		batch->note_due_ns = now + NOTE_INTERVAL_NS;
		store_relaxed(&timeline.noted_heap, heap);
		timeline.notes++;
		axis_note(&heap_profiler, record, now);
	}
	if (load_relaxed(&timeline.has_missed_changes))
		axis_scan(&heap_profiler, now);
}

uint64_t heap_timeline_error(uint64_t allocated, bool is_live)
{
	if (!timeline.has_missed_changes)
		return 0;
	return is_live ? live_step() : larger(CLOCK_CREDIT, allocated / (timeline.notes + 1));
}

/* Every large change comes here. glibc puts a block with a mapping of its own just behind a small
 * header. */
static void count_if_mapped(int64_t bytes, uintptr_t address)
{
	if (!address || address % SYS_PAGE > MAPPED_HEADER_BYTES || address < (uintptr_t)SYS(brk, 0))
		return;

	int64_t mapped = atomic_fetch_add(&heap_total.mapped, bytes) + bytes;

	if (mapped > heap_total.mapped_high)
		heap_total.mapped_high = mapped;
}

void heap_timeline_check_clock(struct heap_batch *batch, int64_t bytes, uint32_t record, const void *address)
{
	uint64_t last_reading = load_relaxed(&timeline.clock_ns), now = read_clock(),
		 due = load_relaxed(&timeline.due_ns);

	const bool is_large = bytes >= HEAP_LARGE_BYTES || bytes <= -HEAP_LARGE_BYTES;

	if (is_large)
		count_if_mapped(bytes, (uintptr_t)address);

	const bool is_seldom = spend_credit(batch, now);

	tell_axis(batch, is_seldom || is_large, bytes, record, now);
	if (!is_seldom)
		journal_seek(batch, now);
	if (checkpoints_are_due(now))
		batch->wants |= HEAP_WANTS_CHECKPOINT;

	/* The thread that moves due_ns closes the interval, so the others do not wait for the lock. */
	if (now >= (due ?: FIRST_INTERVAL_NS) &&
	    atomic_compare_exchange_strong(&timeline.due_ns, &due, now + NS_PER_SECOND) &&
	    lock_take(&timeline.lock)) {
		close_interval(last_reading, now);
		lock_release(&timeline.lock);
	} else {
		fold_recent_high();
	}
}

void heap_timeline_settle(void)
{
	uint64_t last_reading = timeline.clock_ns, now = read_clock();

	if (lock_take(&timeline.lock)) {
		mark_start_of_quiet(last_reading, now);
		lock_release(&timeline.lock);
	}
	fold_recent_high();
	timeline.last = point_at(now);
	timeline.last.rss = read_resident();
}

void heap_timeline_reset(void)
{
	timeline.count = timeline.doublings = 0;
	timeline.reading.until_ns = 0;
	timeline.due_ns = timeline.peak_ns = timeline.clock_ns = timeline.earlier_high = 0;
	timeline.has_missed_changes = false;
	timeline.notes = 0;
}

static void write_point(const struct point *point)
{
	format_fact("heap-point");
	format_number("time-ns", point->time_ns);
	format_number("heap", point->heap);
	if (point->rss)
		format_number("rss", point->rss);
	format_end_fact();
}

void heap_timeline_write_facts(void)
{
	for (unsigned i = 0; i < timeline.count; i++)
		write_point(&timeline.points[i]);
	write_point(&timeline.last);
	format_fact("heap-peak");
	format_number("time-ns", timeline.peak_ns);
	format_number("heap", (uint64_t)heap_total.peak);
	format_end_fact();
}
