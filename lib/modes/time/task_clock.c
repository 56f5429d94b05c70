/* task_clock.c - opens perf's task clock in each thread, and counts its samples. */
#include "lib/modes/time/task_clock.h"

#include "lib/base/sys.h"
#include "lib/modes/sampling/event_ring.h"
#include "lib/options/event_kinds.h"
#include "lib/process/log.h"

#define ONCE_PER_TICK "once per scheduler tick, and a sample counts for several"

enum { ALWAYS_BY_TIMER_HZ = 200 };

static struct event clock_event;
static uint64_t ticks_per_sample; /* 0 if the clock is not used */
static THREAD_LOCAL struct event_ring ring;
static THREAD_LOCAL bool was_opened, has_failed;

void task_clock_start(uint64_t frequency)
{
	uint64_t period = NS_PER_SECOND / frequency, ticks = (EVENT_SHORTEST_NS + period - 1) / period;
	struct timespec tick = { 0 };
	char cause[200];
	struct text text = TEXT_IN(cause);

	if (frequency <= ALWAYS_BY_TIMER_HZ)
		return;
	/* The resolution of the coarse clock is the length of a scheduler tick. */
	SYS(clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
	if (period >= sys_ns(tick) - sys_ns(tick) / 100)
		return;
	clock_event = event_kinds_clock(ticks * period, true);
	if (!event_probe(&clock_event, &text)) {
		log_warning("--frequency %lu needs perf's task clock, but %s; time is sampled " ONCE_PER_TICK,
			    frequency, cause);
		return;
	}
	if (ticks > 1)
		log_warning("--frequency %lu would leave the program no time: one sample counts for %lu",
			    frequency, ticks);
	ticks_per_sample = ticks;
}

void task_clock_open(void)
{
	if (!ticks_per_sample || ring.page || has_failed)
		return;
	struct event_ring_request request = { event_kinds_attributes(&clock_event), SYS_PAGE, SYS_PAGE,
					      SIGPROF };

	was_opened = true;
	has_failed = event_ring_open(&ring, &request) < 0;
	if (has_failed)
		log_warning("some threads have no task clock (see ulimit -l and -n): they are "
			    "sampled " ONCE_PER_TICK);
}

void task_clock_close(void)
{
	event_ring_close(&ring);
}

void task_clock_forget(void)
{
	ring.page = NULL;
}

bool task_clock_is_open(void)
{
	return ring.page;
}

bool task_clock_owns(const siginfo_t *info)
{
	return was_opened && info->si_code == POLL_IN && info->si_fd == ring.fd;
}

uint64_t task_clock_take(void)
{
	uint64_t buffer[4], ticks = 0;
	struct event_sample sample;

	while (event_ring_next(&ring, buffer, sizeof(buffer), &sample))
		ticks += ticks_per_sample;
	return ticks;
}
