/* sampling.c - finds the paths and records of samples, and reads the clocks of threads. */
#include "lib/modes/sampling/sampling.h"

#include "lib/base/fault_guard.h"
#include "lib/base/sys.h"
#include "lib/process/process.h"
#include "lib/record/threads.h"

struct walk *sampling_walk(struct sampling_recorder *sampled, uint32_t labels, enum labels_state state)
{
	store_relaxed(&sampled->labels, labels_in_state(labels, state));
	sampled->recorder.walk.labels = &sampled->labels;
	return &sampled->recorder.walk;
}

uint32_t sampling_record(struct sampling_recorder *sampled, struct path *path)
{
	return recorder_record(&sampled->recorder, path);
}

struct path *sampling_here(struct sampling_recorder *sampled, const ucontext_t *context,
			   enum labels_state state)
{
	struct walk *walk = sampling_walk(sampled, sampled->recorder.thread->labels, state);
	struct path *path = walk_from_signal(walk, context);
	uint32_t hook = path ? walk_library_frame(walk, !recorder_is_in_hook()) : 0;

	return join_interrupted(&sampled->recorder, path, hook);
}

uint32_t sampling_origin_record(struct sampling_recorder *sampled, const struct thread_origin *origin,
				enum labels_state state, uint32_t leaf)
{
	struct walk *walk = sampling_walk(sampled, sampled->recorder.thread->labels, state);
	const struct position *caller = &origin->caller;
	uint64_t mask = fault_guard_open(); /* the caller has blocked the faults too */
	struct path *path =
		caller->pc ? join_from_call(&sampled->recorder, caller->pc, caller->sp, caller->fp, true)
			   : tree_root(&walk->tree, sampled->labels);
	bool no_memory = false;

	fault_guard_close(mask);

	site_entry routine = origin->routine ? sites_learn(origin->routine + 1, &no_memory) : 0;

	if (routine)
		path = tree_child(&walk->tree, path, site_id(routine));
	return sampling_record(sampled, tree_child(&walk->tree, path, leaf));
}

uint64_t sampling_advance(_Atomic uint64_t *mark, uint64_t value)
{
	uint64_t old = atomic_raise(mark, value);

	return old < value ? value - old : 0;
}

uint64_t sampling_clock_ns(int tid, enum sampling_clock kind)
{
	/* The clock's id is made as in pthread_getcpuclockid(). */
	return sys_clock_ns((clockid_t)(~(unsigned)tid << 3 | 4 | kind));
}

uint64_t sampling_phase(uint64_t n, uint64_t period)
{
	return ((n * GOLDEN_RATIO >> 32) * period) >> 32;
}

/* Children have neighbouring pids, but a launched process may always have the same, as in a container. */
uint64_t sampling_first_phase(void)
{
	return process.launched ? process.start_ns : (uint64_t)process.pid;
}
