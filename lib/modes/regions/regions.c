/* regions.c - the profiler behind --regions: its counters, and what it does as threads begin and end. */
#include "lib/modes/regions/regions.h"
#include "lib/base/clock.h"
#include "lib/lifecycle/control.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/labels.h"

enum { TIME, HITS, OVERHEAD, COUNTERS };

static struct pool records;
static struct counter counters[COUNTERS] = {
	[TIME] = { .name = "REGION_TIME", .unit = "nanoseconds", .period = 1 },
	[HITS] = { .name = "REGION_HITS", .unit = "count", .period = 1 },
	[OVERHEAD] = { .name = "REGION_OVERHEAD", .unit = "nanoseconds", .period = 1 },
};

static int attach(void)
{
	if (regions_profiler.is_on)
		exit_report_claim();
	return regions_attach();
}

static void prepare(void)
{
	control_interface.attach = attach;
	control_interface.enter = regions_enter;
	control_interface.begin = regions_begin;
	control_interface.define = regions_define;
	control_interface.begin_defined = regions_begin_defined;
	control_interface.leave = regions_leave;
	control_interface.end = regions_end;
	control_interface.find = regions_find;
	control_interface.report = regions_report;
}

static void activate(void)
{
	FOR_EACH_PROFILER(profiler)
		regions_are_labels |= profiler != &regions_profiler && profiler != &trace_profiler;
	regions_calibrate();
	log_debug("a region costs %lu ns, of which %lu ns fall inside it",
		  clock_span_ns(regions_costs.own + regions_costs.of_macro) >> COST_BITS,
		  clock_span_ns(regions_costs.own) >> COST_BITS);
}

static void thread_begin(struct recorder *recorder, const struct thread_origin *origin)
{
	struct regions_recorder *self = (struct regions_recorder *)recorder;
	bool has_forked = self == regions_self;

	(void)origin;
	regions_self = self;
	if (has_forked && recorder->busy) /* a signal handler has forked, and may return into the hook */
		return;
	if (!recorder->walk.tree.paths)
		regions_cache_clear(self);
	self->labels = 0;
	if (!has_forked) {
		self->top = self->bottom;
		self->last = self->capacity ? self->bottom + self->capacity - 1 : self->bottom;
	} else if (self->top != self->bottom) {
		if (process.options.keep_on_fork)
			regions_charge(self);
		self->since = clock_ticks();
		regions_reopen_after_fork(self);
		recorder->thread->labels =
			labels_in_region(recorder->thread->labels, self->top->record->label_path);
	}
}

static void thread_end(struct recorder *recorder)
{
	struct regions_recorder *self = (struct regions_recorder *)recorder;

	recorder_leave(recorder); /* the thread may have been cancelled inside a hook */
	if (self->top != self->bottom && recorder_enter(recorder, EVENT_RELEASE)) {
		regions_warn_unended(self);
		regions_close(self, self->bottom + 1);
		recorder_leave(recorder);
	}
	regions_self = NULL;
}

/* A destructor runs only at exit(). Regions that are open at a fatal signal or an exec are no mistake, and
 * need no warning. */
__attribute__((destructor)) static void at_exit(void)
{
	if (regions_self && !process_in_vfork_child())
		regions_warn_unended(regions_self);
}

static void settle(bool wholly)
{
	(void)wholly;
	clock_calibrate();
	FOR_EACH_THREAD(thread) {
		struct recorder *recorder = threads_recorder(thread, &regions_profiler);

		if (thread->tid && !recorder->busy)
			regions_charge((struct regions_recorder *)recorder);
	}
}

struct region_time regions_time(const struct region_record *record)
{
	uint64_t cost = (record->hits * regions_costs.own + record->inner_cost) >> COST_BITS;
	uint64_t ticks = record->ticks, taken = cost < ticks ? cost : ticks;

	return (struct region_time){ clock_span_ns(ticks - taken), clock_span_ns(taken) };
}

static void read_record(const void *memory, struct value *values)
{
	const struct region_record *record = memory;
	struct region_time time = regions_time(record);

	values[TIME] = (struct value){ record->hits, time.self_ns, 0 };
	values[HITS] = (struct value){ record->hits, record->hits, 0 };
	values[OVERHEAD] = (struct value){ record->hits, time.overhead_ns, 0 };
}

static void clear(void *memory)
{
	struct region_record *record = memory;

	record->hits = record->ticks = record->inner_cost = 0;
}

/* A node is not enough, since the child of a fork has nodes for its parent's open regions. Only a hit
 * counts. */
static bool has_data(void)
{
	FOR_EACH_THREAD(thread) {
		struct tree_cursor cursor =
			tree_cursor_start(&threads_recorder(thread, &regions_profiler)->walk.tree);

		for (const struct node *node; (node = tree_cursor_next(&cursor));)
			if (node->record && regions_record(node->record)->hits)
				return true;
	}
	return false;
}

static void review(void)
{
	if (process.options.regions_report)
		exit_report_print(has_data());
}

struct profiler regions_profiler = {
	.counters = counters,
	.counter_count = COUNTERS,
	.records = &records,
	.record_bytes = sizeof(struct region_record),
	.recorder_bytes = sizeof(struct regions_recorder),
	.report = "--regions", /* the default report has no hits, and shows most regions as 0.00 s */
	.prepare = prepare,
	.uses_clock = true,
	.activate = activate,
	.thread_begin = thread_begin,
	.thread_end = thread_end,
	.settle = settle,
	.review = review,
	.read = read_record,
	.clear = clear,
	.has_data = has_data,
};
