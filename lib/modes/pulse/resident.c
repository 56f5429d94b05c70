/* resident.c - keeps the readings of the resident size, and splits the highest and the last one into parts.
 *
 * The kernel tells only files from the rest. Asking which pages are resident would take milliseconds for each
 * gigabyte, and asking the allocator is not signal-safe. So the allocator's heaps, its separately mapped
 * blocks and the library's own tables are taken to be resident, as far as the total allows. */
#include "lib/modes/pulse/resident.h"

#include "lib/base/pages.h"
#include "lib/base/sys.h"
#include "lib/dump/format.h"
#include "lib/modes/heap/total.h"
#include "lib/process/process.h"
#include "lib/record/axis.h"
#include "lib/record/threads.h"

enum {
	MAX_POINTS = 512,
	OWN_BYTES_AT_START = 512 << 10,
	OWN_BYTES_PER_THREAD = 30 << 10,
	LEAST_BYTES_FOR_ARENAS = 32 << 20,
	ARENAS_FREE_NS = 500000,
	ARENAS_PART = 5000, /* of the run's time */
};

/* The highest reading since the point before. */
struct point {
	uint64_t time_ms, kibibytes;
};

struct parts {
	uint64_t time_ns, resident, files, own;
	uint64_t allocator; /* glibc's heaps, whether in use or free */
	uint64_t heap, free;
	bool knows_free;
};

static uintptr_t first_break;

static struct {
	struct point points[MAX_POINTS];
	unsigned count, doublings;
	struct parts highest, last;
	uint64_t peak;
	uint64_t arenas, arenas_spent_ns;
	int64_t heap_peak; /* at the last reading */
} resident;

void resident_start(void)
{
	first_break = first_break ?: (uintptr_t)SYS(brk, 0);
	resident.count = resident.doublings = 0;
	resident.highest = resident.last = (struct parts){ 0 };
	resident.arenas_spent_ns = 0;
}

uint64_t resident_own_bytes(void)
{
	return OWN_BYTES_AT_START + pages_dense_bytes + axis_bytes() +
	       (uint64_t)threads_running() * OWN_BYTES_PER_THREAD;
}

/* Readings in one interval share a point. When the points are used up, the intervals get twice as long. A
 * thread may have been held up since it read the clock. */
void resident_note(uint64_t age_ns, uint64_t bytes)
{
	struct point point = { age_ns / NS_PER_MS, bytes >> 10 };

	for (; resident.count == MAX_POINTS; resident.doublings++) {
		resident.count = 0;
		for (const struct point *old = resident.points; old < resident.points + MAX_POINTS; old += 2)
			resident.points[resident.count++] =
				(struct point){ old[1].time_ms, larger(old[0].kibibytes, old[1].kibibytes) };
	}

	struct point *last = resident.count ? &resident.points[resident.count - 1] : NULL;
	uint64_t interval_ms = AXIS_TICK_NS / NS_PER_MS << resident.doublings;

	if (last && last->time_ms / interval_ms >= point.time_ms / interval_ms)
		*last = (struct point){ larger(last->time_ms, point.time_ms),
					larger(last->kibibytes, point.kibibytes) };
	else
		resident.points[resident.count++] = point;
}

static void renew_arenas(uint64_t age_ns)
{
	resident.arenas = memory_files_arenas();
	resident.arenas_spent_ns += process_age_ns() - age_ns;
}

/* `live` is the heap in use, and `mapped` the part of it in blocks that have a mapping each. If the other
 * blocks do not fit into glibc's heaps, the allocator is another, and its free memory is not known. */
static struct parts split(struct memory_sizes sizes, uint64_t age_ns, uint64_t live, uint64_t mapped)
{
	struct parts parts = { age_ns, sizes.resident, .files = smaller(sizes.files, sizes.resident) };
	uint64_t left = parts.resident - parts.files, small = live - smaller(mapped, live),
		 heaps = at_least_zero((int64_t)((uintptr_t)SYS(brk, 0) - first_break)) + resident.arenas;

	left -= parts.own = smaller(resident_own_bytes(), left);
	parts.allocator = smaller(heaps, left);
	parts.free = parts.allocator - smaller(small, parts.allocator);
	parts.heap = smaller(live, left - parts.free);
	parts.knows_free = heaps >= small / 2;
	return parts;
}

/* The allocator keeps what is freed. So if both the resident size and the heap have had a new peak since the
 * last reading, the size is that of the heap's peak, whatever has been freed since. */
static struct memory_sizes take_reading(uint64_t age_ns, bool is_for_dump)
{
	struct memory_sizes sizes = memory_files_sizes();
	bool is_highest = sizes.resident > resident.highest.resident + resident.highest.resident / 100;
	int64_t peak = heap_total.peak, live = heap_total.bytes, mapped = heap_total.mapped;
	int64_t unmapped = atomic_exchange(&heap_total.mapped_high, mapped) - mapped;

	if (!sizes.resident)
		return sizes;
	if (threads_count > 1 && sizes.resident >= LEAST_BYTES_FOR_ARENAS &&
	    (is_for_dump ||
	     (is_highest && resident.arenas_spent_ns <= ARENAS_FREE_NS + age_ns / ARENAS_PART)))
		renew_arenas(age_ns);
	resident_note(age_ns, sizes.resident);
	resident.last = split(sizes, age_ns, at_least_zero(live), at_least_zero(mapped));
	if (is_highest)
		resident.highest =
			peak != resident.heap_peak && peak - unmapped > live
				? split(sizes, age_ns, at_least_zero(peak - unmapped), at_least_zero(mapped))
				: resident.last;
	resident.heap_peak = peak;
	return sizes;
}

struct memory_sizes resident_read(uint64_t age_ns)
{
	return take_reading(age_ns, false);
}

void resident_settle(void)
{
	take_reading(process_age_ns(), true);
	resident.peak = memory_files_peak();
	for (unsigned i = 0; i < resident.count; i++) /* the kernel's sums over its CPUs are not exact */
		resident.peak = larger(resident.peak, resident.points[i].kibibytes << 10);
}

static void write_parts(const char *moment, const struct parts *parts)
{
	const bool has_heap = heap_profiler.is_on && !heap_profiler.has_failed;

	format_fact("resident");
	format_text("moment", moment);
	format_number("time-ns", parts->time_ns);
	format_number("size", parts->resident);
	format_number("peak", resident.peak);
	format_number("files", parts->files);
	format_number("ipp", parts->own);
	format_number(has_heap ? "heap" : "allocator", has_heap ? parts->heap : parts->allocator);
	if (has_heap && parts->knows_free)
		format_number("free", parts->free);
	format_end_fact();
}

void resident_write_facts(void)
{
	if (!resident.count)
		return;
	write_parts("peak", &resident.highest);
	write_parts("last", &resident.last);
	format_fact("resident-sizes");
	for (unsigned i = 0; i < resident.count; i++) {
		format_signed(i ? ' ' : 0, (int64_t)resident.points[i].time_ms);
		format_signed(':', (int64_t)resident.points[i].kibibytes);
	}
	format_end_fact();
}
