/* sampler_thread.c - runs each poller when it is due. */
#include "lib/modes/sampling/sampler_thread.h"

#include "lib/base/fault_guard.h"
#include "lib/base/private_fds.h"
#include "lib/base/sys.h"
#include "lib/process/process.h"
#include "lib/record/helper_thread.h"
#include "lib/record/recorder.h"

#define FROZEN_NS (5 * NS_PER_MS)

enum { MAX_POLLERS = 3 };

static struct {
	sampler_thread_poller *run;
	uint64_t due_ns;
} pollers[MAX_POLLERS];
static unsigned poller_count;
bool sampler_thread_has_own_files;

/* Returns the time until the next poller is due. */
static uint64_t run_pollers(bool is_signalled)
{
	uint64_t now = process_age_ns(), next = UINT64_MAX;

	(void)is_signalled;
	if (recorder_flags & RECORDER_FROZEN)
		return FROZEN_NS;
	uint64_t mask = fault_guard_open();

	for (unsigned i = 0; i < poller_count; i++) {
		if (pollers[i].due_ns <= now)
			pollers[i].due_ns = now + pollers[i].run();
		next = pollers[i].due_ns < next ? pollers[i].due_ns : next;
	}
	fault_guard_close(mask);
	return next - now;
}

static uint64_t begin(void)
{
	private_fds_are_own = sampler_thread_has_own_files = private_fds_unshare();
	for (unsigned i = 0; i < poller_count; i++)
		pollers[i].due_ns = 0;
	return 0;
}

void sampler_thread_add(sampler_thread_poller *poller)
{
	static struct helper_thread thread = {
		.name = "ipp-watcher",
		.warning = "waits and some events are [unsampled]: the thread that watches %s",
		.begin = begin,
		.work = run_pollers,
	};

	if (!poller_count)
		helper_thread_add(&thread);
	if (!poller_count || pollers[poller_count - 1].run != poller)
		pollers[poller_count++].run = poller;
}
