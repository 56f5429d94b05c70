/* times.c - splits each amount among the bins, by the points of its series.
 *
 * Where the points do not tell, a change gets the time of the "donor": a point of its own series, or else of
 * the last one before it that had any. The tree is written in pre-order, so that is a similar stack. */
#include "lib/dump/times.h"

#include "lib/dump/format.h"
#include "lib/record/axis.h"

enum { QUEUE_ENTRIES = 4096, PARTS_PER_FACT = 2048 };

/* One amount or, if `record` is 0, `count` amounts that have no points and lie in `bin`. */
struct queued {
	uint64_t count, value;
	uint32_t record;
	uint16_t bin; /* of one amount's donor */
	uint8_t profiler, counter;
};

/* What one amount has in one bin. */
struct part {
	uint32_t bin;
	int64_t count, value;
};

struct window {
	uint16_t first, last;
};

static struct queued queue[QUEUE_ENTRIES];
static struct part parts[AXIS_MAX_BINS];
static uint32_t unborn[AXIS_MAX_BINS]; /* see axis_births() */

static struct {
	bool is_on;
	struct axis_grid grid;
	const struct profiler *profilers[MODE_COUNT], *scanned;
	struct {
		uint64_t estimated;
		struct window unnoted; /* for an amount without points */
	} counters[MODE_COUNT][PROFILER_MAX_COUNTERS];
	unsigned queued, part_count;
	uint16_t donor_bin;
	uint64_t random;
	uint32_t run_bin, run_length; /* amounts that lie wholly in one bin, and have yet to be written */
	unsigned written;             /* parts in the open fact; 0 if none is open */
} times;

static uint16_t bin_of(uint32_t tick)
{
	uint32_t bin = axis_bin(&times.grid, tick);

	return (uint16_t)(bin < times.grid.bins ? bin : times.grid.bins - 1);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

/* A point of a scan may be one of many from the start of the run, when scans were still cheap. It is a fair
 * sample only after thinning. */
static void choose_donor(const struct axis_point *point, unsigned step_bits)
{
	uint64_t total = 0;

	for (const struct axis_point *older; point; point = older) {
		older = axis_older(point);

		uint64_t weight = distance(point->value, older ? older->value : 0);

		if (!weight || point->kind == POINT_VAGUE || (point->kind == POINT_SCANNED && !step_bits))
			continue;
		total += weight;
		if (total == weight || hash_mix(++times.random) % total < weight)
			times.donor_bin = bin_of(point->tick);
	}
}

/* Returns the donor's bin, or the one in which the record was made if that is later. */
INLINE uint16_t donor_for(const struct profiler *profiler, uint32_t record)
{
	uint32_t low = times.donor_bin, high = times.grid.bins - 1;

	if (profiler != times.scanned || record < unborn[low])
		return times.donor_bin;
	while (low < high) {
		if (record < unborn[(low + high) / 2])
			high = (low + high) / 2;
		else
			low = (low + high) / 2 + 1;
	}
	return (uint16_t)low;
}

/* The parts come from the last bin to the first. */
static void add_part(uint32_t bin, int64_t count, int64_t value)
{
	struct part *last = times.part_count ? &parts[times.part_count - 1] : NULL;

	if (last && last->bin <= bin) {
		last->count += count;
		last->value += value;
	} else if (count || value) {
		parts[times.part_count++] = (struct part){ bin, count, value };
	}
}

/* Returns the bin for a change that is only known to lie in a window. */
INLINE uint16_t estimate(struct window window, uint16_t donor_bin, int64_t change, uint64_t *estimated)
{
	if (window.first >= window.last)
		return window.first;
	*estimated += magnitude(change);
	return donor_bin < window.first ? window.first : donor_bin > window.last ? window.last : donor_bin;
}

/* The same for one that lies between two ticks, and after the point `older`. */
static uint32_t estimate_bin(const struct queued *amount, uint32_t since, uint32_t until,
			     const struct axis_point *older, int64_t change)
{
	return estimate(
		(struct window){ bin_of(older && older->tick > since ? older->tick : since), bin_of(until) },
		amount->bin, change, &times.counters[amount->profiler][amount->counter].estimated);
}

/* Other threads go on sampling, so a point may be ahead of the amount that the dump has. */
static void split(const struct queued *amount)
{
	const struct profiler *profiler = times.profilers[amount->profiler];
	const bool may_fall = profiler->counters[amount->counter].timing == TIMING_LEVEL;
	const struct axis_doubt doubt = axis_doubt(profiler, amount->counter);
	const struct axis_point *point = NULL,
				*older = axis_newest(profiler, amount->counter, amount->record);
	uint64_t count = amount->count, value = amount->value;

	for (times.part_count = 0;; point = older, older = axis_older(point)) {
		uint64_t count_before = older ? older->count : 0, value_before = older ? older->value : 0;

		count_before = may_fall || count_before < count ? count_before : count;
		value_before = may_fall || value_before < value ? value_before : value;

		const int64_t change = (int64_t)(value - value_before);
		uint32_t bin;

		if (point && point->kind != POINT_VAGUE)
			bin = bin_of(point->tick);
		else if (point)
			bin = estimate_bin(
				amount, point->tick - (point->span < point->tick ? point->span : point->tick),
				point->tick, older, change);
		else if (axis_keeps(doubt.step_bits, amount->record, value_before, value))
			bin = estimate_bin(amount, doubt.since_tick, doubt.until_tick, older, change);
		else
			bin = estimate_bin(amount, 0, doubt.until_tick, older, change);
		add_part(bin, (int64_t)(count - count_before), change);
		if (!older)
			return;
		count = count_before;
		value = value_before;
	}
}

static void end_fact(void)
{
	if (times.written)
		format_end_fact();
	times.written = 0;
}

static void begin_item(unsigned part_count)
{
	if (times.written > PARTS_PER_FACT)
		end_fact();
	if (times.written)
		format_plain(" ");
	else
		format_fact("times");
	times.written += part_count;
}

static void end_run(void)
{
	if (!times.run_length)
		return;
	begin_item(1);
	format_signed(0, times.run_bin);
	if (times.run_length > 1)
		format_signed('*', times.run_length);
	times.run_length = 0;
}

static void add_to_run(uint32_t bin, uint64_t amounts)
{
	if (bin != times.run_bin)
		end_run();
	times.run_bin = bin;
	times.run_length += (uint32_t)amounts;
}

/* The last part is left to the reader, so the parts cannot fail to add up. */
static void write_parts(void)
{
	if (times.part_count <= 1) {
		add_to_run(times.part_count ? parts[0].bin : times.run_bin, 1);
		return;
	}
	end_run();
	begin_item(times.part_count);
	for (unsigned i = times.part_count; i--;) {
		format_signed(i == times.part_count - 1 ? 0 : ';', parts[i].bin);
		if (i)
			format_signed(':', parts[i].count);
		if (i && parts[i].value != parts[i].count)
			format_signed(':', parts[i].value);
	}
}

void times_flush(void)
{
	for (unsigned i = 0; i < times.queued; i++) {
		if (!queue[i].record) {
			add_to_run(queue[i].bin, queue[i].count);
			continue;
		}
		split(&queue[i]);
		write_parts();
	}
	end_run();
	end_fact();
	times.queued = 0;
}

/* Most amounts of a large heap profile take this way. */
INLINE void add_unnoted(const struct profiler *profiler, unsigned counter, uint32_t record, uint64_t value)
{
	struct queued *last = times.queued ? &queue[times.queued - 1] : NULL;
	uint16_t bin = estimate(times.counters[profiler->index][counter].unnoted, donor_for(profiler, record),
				(int64_t)value, &times.counters[profiler->index][counter].estimated);

	if (last && !last->record && last->bin == bin)
		last->count++;
	else
		queue[times.queued++] = (struct queued){ .count = 1, .bin = bin };
}

bool times_add(const struct profiler *profiler, uint32_t record, const struct value *values)
{
	const bool may_have_points = times.is_on && axis_may_have_points(record);

	for (unsigned i = 0; times.is_on && i < profiler->counter_count; i++) {
		if (profiler->counters[i].timing == TIMING_NONE ||
		    !(values[i].count | values[i].value | values[i].peak))
			continue;

		const struct axis_point *newest = may_have_points ? axis_newest(profiler, i, record) : NULL;

		if (!newest) {
			add_unnoted(profiler, i, record, values[i].value);
			continue;
		}
		choose_donor(newest, axis_doubt(profiler, i).step_bits);
		queue[times.queued++] = (struct queued){ values[i].count, values[i].value,
							 record,          donor_for(profiler, record),
							 profiler->index, (uint8_t)i };
	}
	return times.queued > QUEUE_ENTRIES - PROFILER_MAX_COUNTERS;
}

bool times_begin(uint64_t age_ns)
{
	times = (__typeof__(times)){ 0 };
	times.is_on = axis_begin_reading(age_ns, &times.grid);
	if (!times.is_on)
		return false;
	FOR_EACH_PROFILER(profiler) {
		times.profilers[profiler->index] = profiler;
		for (unsigned i = 0; i < profiler->counter_count; i++) {
			struct axis_doubt doubt = axis_doubt(profiler, i);

			times.scanned = doubt.until_tick == UINT32_MAX ? times.scanned : profiler;
			times.counters[profiler->index][i].unnoted =
				(struct window){ bin_of(doubt.step_bits ? 0 : doubt.since_tick),
						 bin_of(doubt.until_tick) };
		}
	}
	axis_births(&times.grid, unborn);
	format_fact("time-axis");
	format_number("start-ns",
		      (times.grid.first_tick >> times.grid.level << times.grid.level) * AXIS_TICK_NS);
	format_number("width-ns", AXIS_TICK_NS << times.grid.level);
	format_number("bins", times.grid.bins);
	format_end_fact();
	return true;
}

static void write_error(const struct profiler *profiler, unsigned index)
{
	const struct counter *counter = &profiler->counters[index];
	const uint64_t step = (UINT64_C(1) << axis_doubt(profiler, index).step_bits) - 1,
		       estimated = times.counters[profiler->index][index].estimated;

	if (counter->timing == TIMING_NONE || !(step || estimated || counter->time_error))
		return;
	format_fact("time-error");
	format_text("counter", counter->name);
	format_number("stack", step > counter->time_error ? step : counter->time_error);
	format_number("estimated", estimated);
	format_end_fact();
}

void times_end(void)
{
	times_flush();
	FOR_EACH_PROFILER(profiler) {
		for (unsigned i = 0; times.is_on && i < profiler->counter_count; i++)
			write_error(profiler, i);
	}
	axis_end_reading();
}
