/* finst.c - the profiler behind -finst: its counters, and the measurement of what the hooks cost. */
#include "lib/modes/calls/finst.h"

#include "lib/dump/format.h"
#include "lib/process/log.h"
#include "lib/process/process.h"

enum { CALL_TIME, CALL_COUNT, COUNTERS };
enum { TRIAL_CALLS = 256, TRIALS = 9 };

static struct counter counters[COUNTERS] = {
	[CALL_TIME] = { .name = "CALL_TIME", .unit = "nanoseconds", .period = 1 },
	[CALL_COUNT] = { .name = "CALL_COUNT", .unit = "count", .period = 1 },
};

/* The time that TRIAL_CALLS pairs of hooks add to the function that is called, and to its caller. */
static uint64_t inner_ticks, outer_ticks;

/* The host's calls reach the hooks through pointers too. */
static finst_hook *volatile trial_enter = finst_hook_enter, *volatile trial_exit = finst_hook_exit;

/* An empty function as -finstrument-functions would compile it. The asm keeps the last call from being a
 * jump. */
static NOINLINE void trial_callee(void)
{
	trial_enter((void *)trial_callee, __builtin_return_address(0));
	trial_exit((void *)trial_callee, __builtin_return_address(0));
	__asm__ volatile("");
}

/* Measures inner_ticks and outer_ticks. Each is the least of several trials, since noise only makes one
 * longer. */
static void calibrate(struct finst_recorder *f)
{
	bool was_paused = recorder_is_paused();

	recorder_set_paused(false);
	inner_ticks = outer_ticks = UINT64_MAX;
	for (unsigned trial = 0; trial < TRIALS; trial++) {
		trial_callee();

		struct finst_record *callee = f->calls[1].record;

		*callee = f->discarded = (struct finst_record){ 0 };
		for (unsigned i = 0; i < TRIAL_CALLS; i++)
			trial_callee();
		inner_ticks = callee->ticks < inner_ticks ? callee->ticks : inner_ticks;
		outer_ticks = f->discarded.ticks < outer_ticks ? f->discarded.ticks : outer_ticks;
		*callee = (struct finst_record){ 0 };
	}
	finst_has_calls = false;
	recorder_set_paused(was_paused);
}

static void activate(void)
{
	if (finst_self)
		calibrate(finst_self);
	finst_find_next_hooks();
}

static void settle(bool wholly)
{
	(void)wholly;
	clock_calibrate();
	FOR_EACH_THREAD(thread) {
		struct finst_recorder *f = (struct finst_recorder *)threads_recorder(thread, &finst_profiler);

		if (thread->tid && f->top)
			finst_charge(f);
	}
}

static void review(void)
{
	if (!finst_has_calls && process_is_main())
		log_warning(
			"-finst found no calls in %s: compile it with -finstrument-functions, and without a "
			"__cyg_profile_func_enter of its own",
			text_base_name(process.argv0));
}

static void reset(bool in_fork)
{
	if (in_fork)
		finst_has_calls = false;
}

static bool has_data(void)
{
	return finst_has_calls;
}

static void read_record(const void *memory, struct value *values)
{
	const struct finst_record *record = memory;
	uint64_t hooks = (record->calls * inner_ticks + record->callees * outer_ticks) / TRIAL_CALLS;
	uint64_t ns = clock_span_ns(clock_between(hooks, record->ticks));

	values[CALL_TIME] = (struct value){ record->calls, ns, ns };
	values[CALL_COUNT] = (struct value){ record->calls, record->calls, record->calls };
}

static void write_facts(void)
{
	if (!finst_has_calls)
		return;
	format_plain_fact(
		"warning",
		"CALL_TIME is elapsed time less an estimate of the hooks' own cost, so it is rough for "
		"functions that take less than some 100 ns a call");
}

struct profiler finst_profiler = {
	.counters = counters,
	.counter_count = COUNTERS,
	.records = &finst_records,
	.record_bytes = sizeof(struct finst_record),
	.recorder_bytes = sizeof(struct finst_recorder),
	.uses_clock = true,
	.activate = activate,
	.thread_begin = finst_thread_begin,
	.thread_end = finst_thread_end,
	.settle = settle,
	.review = review,
	.reset = reset,
	.read = read_record,
	.write_facts = write_facts,
	.has_data = has_data,
};
