/* axis.c - a hash table of series, each a list of points from the newest to the oldest. A dump reads it
 * without the lock, so a point is filled in before it is linked, and the newest point of a series keeps its
 * place. */
#include "lib/record/axis.h"

#include "lib/base/clock.h"
#include "lib/base/lock.h"
#include "lib/base/pages.h"
#include "lib/base/sys.h"
#include "lib/process/process.h"

#include <string.h>

enum {
	CHUNK_POINTS = 4096,
	CHUNKS = 56, /* 7 MiB; the buckets and the writer's queue take under half a MiB more */
	BUCKETS = 1 << 16,
	FEWEST_BINS = 128, /* with no more than these, a lack of memory thins a counter */
	LONGEST_STEP_BITS = 63,
	PATIENCE_ROUNDS = 320, /* of lock_backoff(): about 20 ms, which is longer than making room takes */

	SCAN_FREE_NS = 200000,
	SCAN_PART = 1600, /* of the run's time, for its notes and scans together */
	NOTE_NS = 5000,   /* with its cache misses, and the writing of its points */
	SCAN_START_NS = 5000,
	SCAN_LEAST_NS_PER_RECORD = 10,
	SCAN_TIMELY_BINS = 8,
};

_Static_assert(sizeof(struct axis_point) == 32, "the budget counts on it");

#define CHUNK_BYTES (CHUNK_POINTS * sizeof(struct axis_point))
#define COUNT_MASK ((UINT64_C(1) << 48) - 1)

struct scan {
	bool has_begun;
	uint32_t since_tick;         /* that of the first call after the last scan */
	_Atomic uint32_t until_tick; /* that of the last call */
	uint64_t notes, spent_ns, ns_per_record;
};

/* Ids rise, so the records from `record` on did not exist before `tick`. Only the one profiler that is
 * scanned has these, one for each bin at most. */
static struct birth {
	uint32_t tick, record;
} births[AXIS_MAX_BINS + 1];

static struct axis_point *chunks[CHUNKS];
static _Atomic uint32_t *buckets;

static struct {
	bool is_on;
	_Atomic bool is_taken, is_stuck, is_being_read, is_making_room;
	uint64_t first_tick;
	_Atomic unsigned level;
	uint32_t last_tick, birth_count;
	uint32_t used, free_list, free_count; /* ids up to `used` have been handed out */
	struct scan scans[MODE_COUNT];
	struct {
		uint32_t points;
		uint8_t step_bits;
	} counters[MODE_COUNT * PROFILER_MAX_COUNTERS];
} axis;

struct note {
	const struct profiler *profiler;
	uint64_t age_ns;
	uint32_t record;
};

static THREAD_LOCAL bool is_inside;
static THREAD_LOCAL struct note deferred;

/* A sample must not wait for long. The holder may be a thread that the host has stopped, or that has left a
 * signal handler by longjmp(). Once one wait has been in vain, nobody waits until the holder has gone on. */
static bool enter(void)
{
	if (!axis.is_on || is_inside)
		return false;
	is_inside = true;
	atomic_signal_fence(memory_order_seq_cst);
	for (unsigned rounds = 0; load_relaxed(&axis.is_taken) || atomic_exchange(&axis.is_taken, true);) {
		if (load_relaxed(&axis.is_stuck) || rounds == PATIENCE_ROUNDS) {
			axis.is_stuck = true;
			return is_inside = false;
		}
		lock_backoff(&rounds);
	}
	return true;
}

static void leave(void)
{
	store_relaxed(&axis.is_stuck, false);
	store_release(&axis.is_taken, false);
	atomic_signal_fence(memory_order_seq_cst);
	is_inside = false;
}

static struct axis_point *point_at(uint32_t id)
{
	return &chunks[id / CHUNK_POINTS][id % CHUNK_POINTS];
}

static uint32_t tick_at(uint64_t age_ns)
{
	return (uint32_t)((process.start_ns + age_ns) / AXIS_TICK_NS - axis.first_tick);
}

static uint32_t bin_of(uint32_t tick)
{
	return axis_bin(&(struct axis_grid){ axis.first_tick, .level = load_relaxed(&axis.level) }, tick);
}

/* Merging bins changes no point. Those that then share a bin are dropped when room is needed. */
static uint32_t advance_to(uint64_t age_ns)
{
	uint32_t tick = tick_at(age_ns);

	axis.last_tick = tick > axis.last_tick ? tick : axis.last_tick;
	while (bin_of(tick) >= AXIS_MAX_BINS)
		axis.level++;
	return tick;
}

/* The fewest bits of a step at which the series would pass no multiple of it. */
static unsigned bits_passed(uint32_t record, uint64_t from, uint64_t to)
{
	uint64_t offset = hash_mix(record), differing = (from + offset) ^ (to + offset);

	return differing ? 64 - (unsigned)__builtin_clzll(differing) : 0;
}

bool axis_keeps(unsigned step_bits, uint32_t record, uint64_t from, uint64_t to)
{
	return !step_bits || bits_passed(record, from, to) > step_bits;
}

static uint64_t value_before(const struct axis_point *point)
{
	return point->older ? point_at(point->older)->value : 0;
}

static void free_point(uint32_t id)
{
	axis.counters[point_at(id)->counter].points--;
	store_relaxed(&point_at(id)->older, axis.free_list);
	axis.free_list = id;
	axis.free_count++;
}

/* Moves the next older point into this one's place. */
static void replace_by_older(struct axis_point *point)
{
	uint32_t id = point->older, next = point->next;

	memcpy(point, point_at(id), sizeof(*point));
	point->next = next & 0xfffff;
	free_point(id);
}

/* Of the points in one bin, the newest amounts stay, and the oldest tells how sure their time is. */
static void merge_within_bin(struct axis_point *point)
{
	while (point->older && bin_of(point_at(point->older)->tick) == bin_of(point->tick)) {
		point_at(point->older)->count = point->count;
		point_at(point->older)->value = point->value;
		replace_by_older(point);
	}
}

/* Drops the points that are no longer needed. Returns whether any is left. */
static bool sweep_series(struct axis_point *point)
{
	const unsigned step_bits = axis.counters[point->counter].step_bits;

	for (struct axis_point *newer = NULL;;) {
		merge_within_bin(point);

		bool stays = axis_keeps(step_bits, point->record, value_before(point), point->value);

		if (!point->older && !stays && newer) {
			free_point(newer->older);
			store_relaxed(&newer->older, 0);
			return true;
		}
		if (!point->older)
			return stays;
		if (stays)
			point = point_at((newer = point)->older);
		else
			replace_by_older(point);
	}
}

static void sweep(void)
{
	for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
		struct axis_point *before = NULL;

		for (uint32_t id = load_relaxed(&buckets[bucket]), next; id; id = next) {
			next = point_at(id)->next;
			if (sweep_series(point_at(id))) {
				before = point_at(id);
				continue;
			}
			if (before)
				before->next = next & 0xfffff;
			else
				store_relaxed(&buckets[bucket], next);
			free_point(id);
		}
	}
}

/* Lengthens a counter's step so that at most two thirds of its points stay. */
static void lengthen_step(unsigned counter)
{
	uint32_t by_bits[65] = { 0 }, staying = axis.counters[counter].points;
	unsigned bits = 0;

	for (uint32_t bucket = 0; bucket < BUCKETS; bucket++)
		for (uint32_t id = load_relaxed(&buckets[bucket]); id; id = point_at(id)->next)
			for (const struct axis_point *point = point_at(id);
			     point && point->counter == counter; point = axis_older(point))
				by_bits[bits_passed(point->record, value_before(point), point->value)]++;
	for (staying -= by_bits[0];
	     bits < LONGEST_STEP_BITS &&
	     (bits <= axis.counters[counter].step_bits || staying > axis.counters[counter].points / 3 * 2);)
		staying -= by_bits[++bits];
	axis.counters[counter].step_bits = (uint8_t)bits;
}

/* Frees a quarter of the points, at the cost of the counter that has most. One that is scanned is inexact
 * anyway, and must not widen the bins of the others. */
RARE static void make_room(void)
{
	uint64_t mask = sys_block_signals();

	axis.is_making_room = true;
	for (sweep(); axis.free_count < axis.used / 4; sweep()) {
		unsigned largest = 0;

		for (unsigned i = 0; i < COUNT(axis.counters); i++)
			largest = axis.counters[i].points > axis.counters[largest].points ? i : largest;
		if (!axis.scans[largest / PROFILER_MAX_COUNTERS].has_begun &&
		    bin_of(axis.last_tick) >= FEWEST_BINS)
			axis.level++;
		else if (axis.counters[largest].step_bits < LONGEST_STEP_BITS)
			lengthen_step(largest);
		else
			break;
	}
	axis.is_making_room = false;
	sys_restore_signals(mask);
}

/* Makes sure that take_point() will succeed. It may move or drop any point. */
static bool reserve_point(void)
{
	uint32_t chunk = (axis.used + 1) / CHUNK_POINTS;

	if (axis.free_list || (chunk < CHUNKS && (chunks[chunk] || (chunks[chunk] = pages_map(CHUNK_BYTES)))))
		return true;
	if (axis.used && !axis.is_being_read)
		make_room();
	return axis.free_list;
}

static uint32_t take_point(unsigned counter)
{
	uint32_t id = axis.free_list;

	axis.counters[counter].points++;
	if (!id)
		return ++axis.used;
	axis.free_list = point_at(id)->older;
	axis.free_count--;
	return id;
}

/* Neighbouring records have neighbouring buckets, so a small profile touches few pages. */
static _Atomic uint32_t *bucket_of(uint32_t record)
{
	return &buckets[record % BUCKETS];
}

static struct axis_point *find_series(unsigned counter, uint32_t record)
{
	for (uint32_t id = buckets ? load_acquire(bucket_of(record)) : 0; id; id = point_at(id)->next)
		if (point_at(id)->record == record && point_at(id)->counter == counter)
			return point_at(id);
	return NULL;
}

static void add_point(struct axis_point point)
{
	struct axis_point *newest = find_series(point.counter, point.record);
	uint64_t before = newest ? newest->value : 0;

	if (point.value == before && point.count == (newest ? newest->count : 0))
		return;
	if (newest && bin_of(point.tick) <= bin_of(newest->tick)) {
		newest->count = point.count;
		newest->value = point.value;
		return;
	}
	if (!axis_keeps(axis.counters[point.counter].step_bits, point.record, before, point.value) ||
	    !reserve_point())
		return;

	uint32_t id = take_point(point.counter);

	newest = find_series(point.counter, point.record);
	if (newest) {
		memcpy(point_at(id), newest, sizeof(*newest));
		store_release(&newest->older, id);
		newest->tick = point.tick;
		newest->kind = point.kind;
		newest->span = point.span;
		newest->count = point.count;
		newest->value = point.value;
	} else {
		point.next = load_relaxed(bucket_of(point.record)) & 0xfffff;
		memcpy(point_at(id), &point, sizeof(point));
		store_release(bucket_of(point.record), id);
	}
}

/* `point` has the record and the time. */
static void add_points(const struct profiler *profiler, struct axis_point point)
{
	struct value values[PROFILER_MAX_COUNTERS];

	if (!buckets && !(buckets = pages_map_sparse(BUCKETS * sizeof(*buckets))))
		return;
	profiler_read(profiler, point.record, values);
	for (unsigned i = 0; i < profiler->counter_count; i++) {
		point.counter = (profiler->index * PROFILER_MAX_COUNTERS + i) & 0xfff;
		point.count = values[i].count & COUNT_MASK;
		point.value = values[i].value;
		if (profiler->counters[i].timing != TIMING_NONE)
			add_point(point);
	}
}

static void add_note(struct note note)
{
	axis.scans[note.profiler->index].notes++;
	add_points(note.profiler, (struct axis_point){ note.record & 0xfffffff, POINT_NOTED,
						       .tick = advance_to(note.age_ns) });
}

/* Leaves, and adds the note of a sample that has interrupted this thread in here. */
static void finish(void)
{
	leave();
	if (deferred.record && enter()) {
		add_note(deferred);
		deferred.record = 0;
		leave();
	}
}

void axis_note(const struct profiler *profiler, uint32_t record, uint64_t age_ns)
{
	if (is_inside && !deferred.record) {
		deferred = (struct note){ profiler, age_ns, record };
	} else if (record && enter()) {
		add_note((struct note){ profiler, age_ns, record });
		finish();
	}
}

uint64_t axis_age_ns(void)
{
	return clock_between(process.start_monotonic_ns, clock_now_ns());
}

uint64_t axis_bin_end_ns(uint64_t age_ns, uint64_t now_ns)
{
	struct axis_grid grid = { axis.first_tick, .level = load_relaxed(&axis.level) };

	while (axis_bin(&grid, tick_at(now_ns)) >= AXIS_MAX_BINS)
		grid.level++;

	const uint64_t width_ns = AXIS_TICK_NS << grid.level;

	return age_ns + width_ns - (process.start_ns + age_ns) % width_ns;
}

/* The changes that are found lie in the ticks from `since` to `until`. If those are few, each record gets one
 * of them at random, so that the sums have no spikes. */
static void scan_records(const struct profiler *profiler, uint32_t records, uint32_t since, uint32_t until)
{
	const bool is_timely = bin_of(until) - bin_of(since) < SCAN_TIMELY_BINS;
	const uint32_t span = until - since;

	for (uint32_t record = 1; record < records; record++) {
		struct axis_point point = { record & 0xfffffff, is_timely ? POINT_SCANNED : POINT_VAGUE,
					    .tick = until,
					    .span = span < UINT16_MAX ? span & UINT16_MAX : UINT16_MAX };

		if (is_timely && span)
			point.tick -= (uint32_t)(hash_mix(record + ((uint64_t)until << 32)) % (span + 1));
		if (!profiler->is_record || profiler->is_record(profiler_record(profiler, record)))
			add_points(profiler, point);
	}
}

static void note_births(struct birth birth)
{
	uint32_t count = axis.birth_count;

	if (count && (births[count - 1].record == birth.record ||
		      bin_of(births[count - 1].tick) >= bin_of(birth.tick)))
		return;
	if (count == COUNT(births)) {
		count = 1;
		for (const struct birth *old = births + 1; old < births + COUNT(births); old++)
			if (bin_of(old->tick) > bin_of(births[count - 1].tick))
				births[count++] = *old;
	}
	births[count] = birth;
	axis.birth_count = count + 1;
}

/* Scans get what the notes have left, and a little in any case. */
static uint64_t scan_allowance_ns(const struct scan *scan, uint64_t age_ns)
{
	uint64_t share_ns = age_ns / SCAN_PART;

	return SCAN_FREE_NS + share_ns - smaller(scan->notes * NOTE_NS, share_ns / 4 * 3);
}

void axis_scan(const struct profiler *profiler, uint64_t age_ns)
{
	struct scan *scan = &axis.scans[profiler->index];

	if ((scan->has_begun && tick_at(age_ns) <= load_relaxed(&scan->until_tick)) || !enter())
		return;

	const uint32_t tick = advance_to(age_ns), until = scan->until_tick,
		       records = profiler->records->taken;
	const uint64_t cost_ns = records * (scan->ns_per_record + SCAN_LEAST_NS_PER_RECORD);

	note_births((struct birth){ tick, records });
	if (!scan->has_begun) {
		scan->since_tick = tick;
	} else if (bin_of(tick) > bin_of(until) && records &&
		   scan->spent_ns + cost_ns <= scan_allowance_ns(scan, age_ns)) {
		uint64_t began_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);

		scan_records(profiler, records, scan->since_tick, until);

		uint64_t took_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;

		scan->spent_ns += took_ns;
		scan->ns_per_record = (took_ns - smaller(took_ns, SCAN_START_NS)) / records;
		scan->since_tick = tick;
	}
	scan->has_begun = true;
	scan->until_tick = tick > until ? tick : until;
	finish();
}

uint64_t axis_bytes(void)
{
	return (uint64_t)axis.used * sizeof(struct axis_point);
}

void axis_start(void)
{
	axis.is_on = !process.options.as_igprof;
	axis.first_tick = process.start_ns / AXIS_TICK_NS;
}

static void drop_all_points(void)
{
	if (buckets)
		pages_clear(buckets, BUCKETS * sizeof(*buckets));
	axis.used = axis.free_list = axis.free_count = 0;
	memset(axis.counters, 0, sizeof(axis.counters));
}

/* With -pk a child's records have amounts from before it began. A signal handler that has forked may return
 * into this file. Neither child gets an axis. */
void axis_reset(bool in_fork)
{
	if (in_fork && axis.is_on && !process.options.keep_on_fork && !is_inside) {
		memset(&axis, 0, sizeof(axis));
		drop_all_points();
		axis_start();
	} else if (!in_fork && enter()) {
		drop_all_points();
		leave();
	} else {
		axis.is_on = false;
	}
}

bool axis_begin_reading(uint64_t age_ns, struct axis_grid *grid)
{
	axis.is_being_read = true;
	if (enter()) /* whoever was making room has finished */
		leave();
	*grid = (struct axis_grid){ axis.first_tick, .level = axis.level };
	while ((grid->bins = axis_bin(grid, tick_at(age_ns)) + 1) > AXIS_MAX_BINS)
		grid->level++;
	for (unsigned rounds = 0; axis.is_on && axis.is_making_room && lock_backoff(&rounds);)
		continue;
	return axis.is_on && !axis.is_making_room;
}

void axis_end_reading(void)
{
	axis.is_being_read = false;
}

bool axis_may_have_points(uint32_t record)
{
	return buckets && load_relaxed(bucket_of(record));
}

const struct axis_point *axis_newest(const struct profiler *profiler, unsigned counter, uint32_t record)
{
	return find_series(profiler->index * PROFILER_MAX_COUNTERS + counter, record);
}

const struct axis_point *axis_older(const struct axis_point *point)
{
	uint32_t id = load_acquire(&point->older);

	return id ? point_at(id) : NULL;
}

void axis_births(const struct axis_grid *grid, uint32_t *unborn)
{
	uint32_t bin = 0;

	for (const struct birth *birth = births; birth < births + axis.birth_count; birth++)
		for (; bin < axis_bin(grid, birth->tick) && bin + 1 < grid->bins; bin++)
			unborn[bin] = birth->record;
	for (; bin < grid->bins; bin++)
		unborn[bin] = UINT32_MAX;
}

struct axis_doubt axis_doubt(const struct profiler *profiler, unsigned counter)
{
	const struct scan *scan = &axis.scans[profiler->index];

	return (struct axis_doubt){
		axis.counters[profiler->index * PROFILER_MAX_COUNTERS + counter].step_bits, scan->since_tick,
		scan->has_begun ? scan->until_tick : UINT32_MAX
	};
}
