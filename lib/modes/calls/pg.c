/* pg.c - the profiler behind -pg: counts the calls of functions that were compiled with -pg. Its hooks are in
 * arc_hooks_CPU.c. */
#include "lib/modes/calls/arcs.h"
#include "lib/process/log.h"
#include "lib/process/process.h"

_Atomic bool pg_is_counting;

static struct counter counter = { .name = "CALLS", .unit = "count", .period = 1 };
static _Atomic bool has_calls;

static uint32_t site_of(uintptr_t callee)
{
	bool no_memory = false;

	return site_id(sites_learn(callee, &no_memory));
}

void pg_missed(uintptr_t caller, uintptr_t callee)
{
	static const struct arcs_mode mode = { &pg_profiler, true, site_of };

	store_relaxed(&has_calls, true);
	arcs_add(&mode, &pg_table, caller, callee);
}

static void activate(void)
{
	arc_hooks_start();
	pg_is_counting = true;
}

static void review(void)
{
	if (!has_calls && process_is_main() && !recorder_is_paused())
		log_warning("-pg found no calls in %s: compile it with -pg", text_base_name(process.argv0));
}

struct profiler pg_profiler = {
	ARCS_PROFILER_MEMBERS,
	.counters = &counter,
	.activate = activate,
	.review = review,
};
