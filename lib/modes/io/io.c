/* io.c - the profiler behind --io. */
#include "lib/modes/io/io.h"

#include "lib/loader/exports.h"
#include "lib/modes/io/descriptors.h"
#include "lib/modes/io/paths.h"
#include "lib/modes/io/streams.h"
#include "lib/modes/io/unseen.h"
#include "lib/process/log.h"
#include "lib/process/process.h"

#define COUNTER(id, of) [id] = { .name = #id, .unit = (of), .period = 1, .timing = TIMING_SUM }

static struct counter counters[IO_COUNTERS] = {
	COUNTER(IO_TIME, "nanoseconds"), COUNTER(IO_READ, "bytes"),  COUNTER(IO_WRITTEN, "bytes"),
	COUNTER(IO_OPENS, "count"),      COUNTER(IO_SYNCS, "count"),
};
static struct pool records;

static bool start(void)
{
	if (!fd_table_start(&descriptors) || !paths_start()) {
		log_warning("I/O is not profiled: ipp could not get memory");
		return false;
	}
	unseen_start();
	return true;
}

static void activate(void)
{
	exports_note_behind();
	streams_start();
	unseen_begin_period();
}

/* A child forgets the names too, since daemon() and forkpty() replace descriptors without passing a hook. */
static void thread_begin(struct recorder *recorder, const struct thread_origin *origin)
{
	traffic_thread_begin(recorder, origin);
	if (origin->is_first && process.forked) {
		streams_reset(true);
		unseen_after_fork();
	}
}

static void settle(bool wholly)
{
	traffic_settle(&io_profiler);
	unseen_end_period(wholly);
}

static void reset(bool in_fork)
{
	traffic_reset(&io_profiler);
	if (!in_fork)
		streams_reset(false);
}

static void write_facts(void)
{
	traffic_write_facts(&io_profiler);
}

struct profiler io_profiler = {
	.counters = counters,
	TRAFFIC_PROFILER(IO_COUNTERS),
	.records = &records,
	.recorder_bytes = sizeof(struct io_recorder),
	.start = start,
	.activate = activate,
	.thread_begin = thread_begin,
	.pulse = unseen_begin_period,
	.settle = settle,
	.review = streams_review,
	.reset = reset,
	.write_facts = write_facts,
};
