/* sampler_thread.c - runs each poller when it is due. */
#include "lib/modes/sampling/sampler_thread.h"

#include "lib/base/fault_guard.h"
#include "lib/base/private_fds.h"
#include "lib/base/sys.h"
#include "lib/process/process.h"
#include "lib/record/helper_thread.h"
#include "lib/record/recorder.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

#define FROZEN_NS (5 * NS_PER_MS)

enum { MAX_POLLERS = 3, CLOSE_AFTER_UNSHARING = 2 };

static struct {
	sampler_thread_poller *run;
	uint64_t due_ns;
} pollers[MAX_POLLERS];
static unsigned poller_count;
bool sampler_thread_has_own_files;

/* Gives this thread an empty table of descriptors. Unsharing copies the host's, and a copy that stayed open
 * would keep the reader of a pipe from seeing its end. */
static bool unshare_files(void)
{
	static char status[2048];

	if (SYS(close_range, 0, ~0U, CLOSE_AFTER_UNSHARING) == 0)
		return true;
	if (SYS(unshare, CLONE_FILES) < 0)
		return false;
	SYS(close, 0); /* so that there is a free number for the status file */
	sys_read_file("/proc/thread-self/status", status, sizeof(status));

	const char *field = strstr(status, "\nFDSize:");

	for (long fd = field ? strtol(strchr(field, ':') + 1, NULL, 10) : 1 << 20; fd--;)
		SYS(close, fd);
	return true;
}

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
	private_fds_are_own = sampler_thread_has_own_files = unshare_files();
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
