/* fd.c - the profiler behind -fd: charges each open descriptor to the call stack that opened it. */
#include "lib/modes/resources/fd.h"

#include "lib/lifecycle/checkpoints.h"
#include "lib/modes/resources/fd_table.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/axis.h"
#include "lib/record/hook.h"

#include <unistd.h>

enum { FD_USED, FD_LIVE, COUNTERS };
enum { RECENT = 8 };

/* Only the thread that owns a record opens descriptors with it, but any thread may close them. */
struct fd_record {
	uint64_t opened, highest;
	_Atomic uint64_t live;
};

static struct counter counters[COUNTERS] = {
	[FD_USED] = { .name = "FD_USED", .unit = "count", .period = 1, .timing = TIMING_SUM },
	[FD_LIVE] = { .name = "FD_LIVE", .unit = "count", .period = 1, .timing = TIMING_LEVEL },
};
static struct pool records;

/* The record of each open descriptor, by its number. */
static struct fd_table table;

/* The last descriptors that this thread has opened, for fd_is_known_since(). */
static THREAD_LOCAL int recent[RECENT];
static THREAD_LOCAL unsigned recent_count;

static _Atomic uint32_t *slot_of(int fd)
{
	return fd_table_find(&table, fd, sizeof(uint32_t));
}

/* Returns the record that has had the descriptor, or 0. */
static uint32_t release(int fd)
{
	_Atomic uint32_t *slot = slot_of(fd);
	uint32_t id = slot && load_relaxed(slot) ? atomic_exchange(slot, 0) : 0;

	if (id)
		((struct fd_record *)profiler_record(&fd_profiler, id))->live--;
	return id;
}

/* In a signal handler that has interrupted a hook, the axis hears of it with the record's next change. */
static void release_and_note(int fd)
{
	const uint32_t id = release(fd);
	struct recorder *recorder =
		id && !recorder_is_in_hook() ? hook_enter(&fd_profiler, EVENT_RELEASE) : NULL;

	if (recorder) {
		axis_note(&fd_profiler, id, axis_age_ns());
		hook_leave(recorder);
	}
}

/* Returns false if there is no memory. Descriptors 0 to 2 never count as live: what replaces a standard
 * stream is meant to stay open. */
static bool count_open(int fd, uint32_t id, uint64_t age_ns)
{
	struct fd_record *record = profiler_record(&fd_profiler, id);
	_Atomic uint32_t *slot = fd > STDERR_FILENO ? fd_table_add(&table, fd, sizeof(*slot)) : NULL;

	if (slot) {
		uint64_t live = ++record->live;

		record->highest = live > record->highest ? live : record->highest;
		store_release(slot, id);
	} else if (fd > STDERR_FILENO) {
		return false;
	}
	record->opened++;
	axis_note(&fd_profiler, id, age_ns);
	return true;
}

/* A vfork child is ignored, since it shares its parent's memory but has its own descriptors. */
void fd_opened(int fd, struct position caller)
{
	if (fd < 0 || process_in_vfork_child())
		return;
	release_and_note(fd); /* dup2() has replaced that number, or it was closed without a hook */
	recent[recent_count++ % RECENT] = fd;

	struct recorder *recorder = hook_enter(&fd_profiler, EVENT_NEW);

	if (!recorder)
		return;

	uint32_t id = recorder_record(recorder, recorder_walk(recorder, caller));
	const uint64_t age_ns = axis_age_ns();

	if (!id || !count_open(fd, id, age_ns))
		profiler_lose(&fd_profiler, LOSS_NO_MEMORY, 1);
	hook_leave(recorder);
	if (checkpoints_are_due(age_ns))
		checkpoints_poll();
}

unsigned fd_mark(void)
{
	return recent_count;
}

bool fd_is_known_since(unsigned mark, int fd)
{
	const _Atomic uint32_t *slot = fd > STDERR_FILENO ? slot_of(fd) : NULL;

	if (fd > STDERR_FILENO && !(slot && *slot)) /* that number was closed again */
		return false;
	for (unsigned age = 1; age <= recent_count - mark && age <= RECENT; age++)
		if (recent[(recent_count - age) % RECENT] == fd)
			return true;
	return false;
}

void fd_closing(int first, int last)
{
	const int highest_fd = (int)(table.end - 1);

	last = last < highest_fd ? last : highest_fd;
	if (first < 0 || first > last || process_in_vfork_child())
		return;
	for (int64_t fd = first; fd <= last; fd++)
		release_and_note((int)fd);
}

static bool start(void)
{
	if (fd_table_start(&table))
		return true;
	log_warning("descriptors are not profiled: ipp could not get memory");
	return false;
}

static void reset(bool in_fork)
{
	(void)in_fork;
	for (int fd = (int)(table.end - 1); fd > 0; fd--)
		release(fd);
}

static void read_record(const void *memory, struct value *values)
{
	const struct fd_record *record = memory;
	uint64_t live = record->live;

	values[FD_USED] = (struct value){ record->opened, record->opened, record->opened };
	values[FD_LIVE] = (struct value){ live, live, record->highest };
}

/* `live` is not cleared, since another thread may be about to subtract one. reset() brings it to 0. */
static void clear_record(void *memory)
{
	struct fd_record *record = memory;

	record->opened = record->highest = 0;
}

struct profiler fd_profiler = {
	.counters = counters,
	.counter_count = COUNTERS,
	.records = &records,
	.record_bytes = sizeof(struct fd_record),
	.uses_clock = true,
	.start = start,
	.reset = reset,
	.read = read_record,
	.clear = clear_record,
	.descriptor_opened = fd_opened,
};
