/* streams.c - chooses the streams that each event needs, and opens them for a thread. */
#include "lib/modes/perf/events.h"

#include "lib/base/arch_sampling.h"
#include "lib/base/private_fds.h"
#include "lib/base/sys.h"
#include "lib/modes/sampling/sampler_thread.h"
#include "lib/modes/sampling/short_children.h"
#include "lib/process/log.h"
#include "lib/process/process.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

enum {
	TRAP_RING_BYTES = 8 << 10,
	LEAST_COPY_RING_BYTES = 64 << 10,
	THREADS_TO_COME = 7, /* for each running thread */
	MANY_THREADS = 256,
};

struct event_list events_chosen;
struct stream_spec events_specs[EVENTS_MAX_STREAMS];
unsigned events_stream_count;
bool events_cpu_is_hybrid;

/* Traps need Linux 6.11. They are not used under a debugger, which would stop at each SIGTRAP. */
static bool can_trap(void)
{
#ifdef PERF_ATTR_SIZE_VER7
	static char status[1024];
	struct utsname system = { 0 };
	char *minor;

	SYS(uname, &system);
	sys_read_file("/proc/self/status", status, sizeof(status));

	long major = strtol(system.release, &minor, 10);

	return (major > 6 || (major == 6 && *minor && strtol(minor + 1, NULL, 10) >= 11)) &&
	       strstr(status, "TracerPid:\t0\n");
#else
	return false;
#endif
}

/* The PMU of a kind of cores lists those in a file `cpus`. Other PMUs have no such file. */
static bool has_several_kinds_of_cores(void)
{
	static _Alignas(struct dirent64) char entries[4096];
	int folder = sys_open("/sys/bus/event_source/devices", O_RDONLY | O_DIRECTORY);
	unsigned kinds = 0;

	if (folder < 0)
		return false;
	for (long size; (size = SYS(getdents64, folder, entries, sizeof(entries))) > 0;) {
		for (const char *at = entries; at < entries + size;
		     at += ((const struct dirent64 *)at)->d_reclen) {
			char path[NAME_MAX + sizeof("/cpus")];
			struct text text = TEXT_IN(path);

			text_format(&text, "%s/cpus", ((const struct dirent64 *)at)->d_name);
			kinds += SYS(faccessat, folder, path, F_OK) == 0;
		}
	}
	SYS(close, folder);
	return kinds > 1;
}

static void add_stream(struct event event, unsigned counter, bool is_copied)
{
	events_specs[events_stream_count++] = (struct stream_spec){ event, counter, is_copied };
	if (is_copied)
		sampler_thread_add(events_walk_all_copies);
	else
		signals_trap_sampler = &events_trap_sampler;
}

/* Page faults of both modes get two streams: one that traps in user mode, and a copied one for the kernel. */
static void add_streams(struct event event, unsigned counter, bool may_trap)
{
	if (may_trap && event.in_user && event.in_kernel && event.type == PERF_TYPE_SOFTWARE &&
	    !events_is_clock(&event) && !event.in_scheduler) {
		struct event in_user = event;

		in_user.in_kernel = event.in_user = false;
		add_stream(in_user, counter, false);
	}
	/* The task clock is copied even in user mode. The kernel resumes a wait by way of user mode, and a
	 * clock that had run out meanwhile would trap right there and cut the wait short. */
	add_stream(event, counter, !may_trap || event.in_kernel || events_is_clock(&event));
}

static void add_event(struct event event, bool may_trap)
{
	unsigned index = events_chosen.count;
	char cause[200];
	struct text text = TEXT_IN(cause);

	if (!event_probe(&event, &text)) {
		log_warning("%s is not recorded: %s", event.name, cause);
		return;
	}
	events_chosen.items[events_chosen.count++] = event;
	events_profiler.counters[index] =
		(struct counter){ .name = events_chosen.items[index].counter,
				  .unit = events_is_clock(&event) ? "nanoseconds" : "count",
				  .period = 1,
				  .is_sampled = true,
				  .timing = TIMING_SUM };
	add_streams(event, index, may_trap);
}

bool events_choose(void)
{
	static struct event_list wanted;
	static char message[200];
	struct text error = TEXT_IN(message);

	if (event_kinds_parse(&process.options.events, &wanted, &error) < 0) {
		log_warning("no events are recorded: %s", message);
		return false;
	}
	bool may_trap = can_trap();

	for (unsigned i = 0; i < wanted.count; i++)
		add_event(wanted.items[i], may_trap);
	events_cpu_is_hybrid = has_several_kinds_of_cores();
	short_children_start();
	events_profiler.counter_count = events_chosen.count;
	return events_chosen.count;
}

/* Rings are locked memory, and the first threads must leave enough of it for those to come. A program that
 * has made many threads gets small rings too, or the kernel would spend much time on clearing them. */
static size_t copy_ring_bytes(void)
{
	uint64_t share = event_ring_allowance() / events_stream_count /
			 (THREADS_TO_COME * (uint64_t)threads_running() + 1);
	size_t bytes = threads_count <= MANY_THREADS ? EVENTS_COPY_RING_BYTES : 2 * LEAST_COPY_RING_BYTES;

	while (bytes > share && bytes > LEAST_COPY_RING_BYTES)
		bytes /= 2;
	return bytes;
}

static struct event_ring_request request_for(unsigned index)
{
	struct event_ring_request request = { event_kinds_attributes(&events_specs[index].event),
					      TRAP_RING_BYTES, SYS_PAGE, 0 };

	request.attributes.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER;
	request.attributes.read_format = EVENT_READ_FORMAT;
	request.attributes.sample_regs_user = arch_perf_registers();
	if (events_specs[index].is_copied) {
		request.attributes.sample_type |= PERF_SAMPLE_STACK_USER;
		request.attributes.sample_stack_user = EVENTS_COPY_BYTES;
		request.data_bytes = copy_ring_bytes();
		request.least_data_bytes = LEAST_COPY_RING_BYTES;
	}
#ifdef PERF_ATTR_SIZE_VER7
	/* A kernel refuses a field that it does not know, unless that is 0. */
	if (!events_specs[index].is_copied) {
		request.attributes.sigtrap = request.attributes.remove_on_exec = true;
		request.attributes.sig_data = EVENTS_TRAP_MARK;
	}
#endif
	return request;
}

struct streams_opening {
	struct events_recorder *recorder;
	int tid;
	bool only_traps;
	int errors[EVENTS_MAX_STREAMS];
};

static void open_privately(void *argument)
{
	struct streams_opening *opening = argument;

	for (unsigned i = 0; i < events_stream_count; i++) {
		struct stream *stream = &opening->recorder->streams[i];

		if (opening->only_traps && events_specs[i].is_copied)
			continue;

		struct event_ring_request request = request_for(i);

		stream->counted = stream->running_ns = stream->missed_ns = stream->gaps_ns = 0;
		stream->last_record = 0;
		opening->errors[i] = event_ring_open_for(opening->tid, &stream->ring, &request);
	}
}

void events_open_streams(struct events_recorder *recorder, bool only_traps)
{
	struct streams_opening opening = { recorder, sys_tid(), only_traps, { 0 } };

	private_fds_run_small(open_privately, &opening);
	for (unsigned i = 0; i < events_stream_count; i++)
		if (opening.errors[i] < 0)
			log_warning(
				"the events of some threads are missing: %s: %s", events_specs[i].event.name,
				opening.errors[i] == -ENOBUFS ? "no more memory may be locked (see ulimit -l)"
							      : sys_error_text(opening.errors[i]));
}
