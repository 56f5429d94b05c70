/* pulse.c - gives the library a moment, every few milliseconds of a thread's CPU time, for the work that no
 * hook would start: checkpoints, the resident size, and where a running thread stands.
 *
 * The samples of time serve as the pulse. If there are none, or too few, each thread gets a timer like
 * theirs. It runs on that thread's CPU clock, so it never wakes a thread that waits. */
#include "lib/dump/dump.h"
#include "lib/lifecycle/checkpoints.h"
#include "lib/modes/pulse/growth.h"
#include "lib/modes/pulse/memory_limit.h"
#include "lib/modes/pulse/resident.h"
#include "lib/modes/pulse/standing.h"
#include "lib/modes/sampling/sampler_thread.h"
#include "lib/modes/time/cpu.h"
#include "lib/process/process.h"
#include "lib/record/threads.h"
#include "lib/signals/signals.h"

#define PERIOD_NS (10 * NS_PER_MS)
#define FIRST_BEAT_NS (NS_PER_MS / 20) /* of a further thread, which may end long before PERIOD_NS */
#define WAITING_PERIOD_NS (100 * NS_PER_MS)

struct pulse_recorder {
	struct standing_recorder standing;
	bool has_timer;
	int timer;
};

static struct counter counter = { .name = "THREAD_STACKS", .unit = "count", .period = 1 };
static struct pool records;
static const struct signal_sampler *time_sampler; /* or null */
static bool needs_timers;

static struct pulse_recorder *own_recorder(void)
{
	return threads_self ? (struct pulse_recorder *)threads_recorder(threads_self, &pulse_profiler) : NULL;
}

/* Returns whether it may have written a dump. `context` is null on a helper thread. */
static bool beat(const ucontext_t *context)
{
	const uint64_t age_ns = process_age_ns();
	const bool may_dump = !recorder_is_in_hook(), wants_snapshot = growth_watch(age_ns, may_dump);

	if (wants_snapshot) {
		standing_thread_stops(context);
		dump_write(&(struct dump_request){ .kind = DUMP_SNAPSHOT });
	}
	if (!may_dump || !checkpoints_are_due(age_ns))
		return wants_snapshot;
	checkpoints_poll();
	return true;
}

static bool is_own_timer(const siginfo_t *info)
{
	return info->si_code == SI_TIMER && info->si_value.sival_ptr == &counter;
}

static bool owns(const siginfo_t *info)
{
	return is_own_timer(info) || (time_sampler && time_sampler->owns(info));
}

static void sample(const siginfo_t *info, const ucontext_t *context)
{
	if (!is_own_timer(info))
		time_sampler->sample(info, context);
	if (!threads_self || !process.profiled || info->si_code != SI_TIMER)
		return;
	standing_answer(context);
	PROFILERS_CALL(pulse);
	if (beat(context) && time_sampler)
		cpu_charge_overhead(context);
}

/* A `first_ns` of 0 stops the timer. */
static void set_timer(const struct pulse_recorder *self, uint64_t first_ns)
{
	struct itimerspec when = { .it_interval = sys_timespec(PERIOD_NS),
				   .it_value = sys_timespec(first_ns) };

	if (self && self->has_timer)
		SYS(timer_settime, self->timer, 0, &when, NULL);
}

static void suspend(bool suspended)
{
	if (time_sampler)
		time_sampler->suspend(suspended);
	set_timer(own_recorder(), suspended ? 0 : PERIOD_NS);
}

/* -pr has a thread anyway, and what it records grows while all others wait. */
static uint64_t beat_while_waiting(void)
{
	beat(NULL);
	return WAITING_PERIOD_NS;
}

static bool start(void)
{
	static const struct signal_sampler sampler = { owns, sample, suspend };
	const struct options *options = &process.options;

	time_sampler = signals_prof_sampler;
	needs_timers = (!time_sampler || NS_PER_SECOND / options->frequency > PERIOD_NS) &&
		       (!options->no_checkpoint || options->growth_bytes || options->snapshots);
	if (time_sampler || needs_timers)
		signals_prof_sampler = &sampler;
	if (options->wall)
		sampler_thread_add(beat_while_waiting);
	memory_limit_start();
	return true;
}

static void thread_begin(struct recorder *recorder, const struct thread_origin *origin)
{
	struct pulse_recorder *self = (struct pulse_recorder *)recorder;
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF };

	if (origin->is_first) {
		resident_start();
		growth_start();
		standing_start(signals_prof_sampler);
	}
	self->standing.answer = self->standing.stopped_at = 0;
	self->standing.is_walking = false; /* a fork may have cut the last owner short */
	event.sigev_value.sival_ptr = &counter;
	event._sigev_un._tid = recorder->thread->tid;
	self->has_timer =
		needs_timers && SYS(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &self->timer) == 0;
	set_timer(self, origin->is_first ? PERIOD_NS : FIRST_BEAT_NS);
}

static void thread_end(struct recorder *recorder)
{
	struct pulse_recorder *self = (struct pulse_recorder *)recorder;

	if (self->has_timer)
		SYS(timer_delete, self->timer);
	self->has_timer = false;
}

static void settle(bool wholly)
{
	if (wholly)
		resident_settle();
}

static bool has_data(void)
{
	return false;
}

struct profiler pulse_profiler = {
	.counters = &counter,
	.records = &records,
	.record_bytes = sizeof(struct standing_record),
	.recorder_bytes = sizeof(struct pulse_recorder),
	.start = start,
	.thread_begin = thread_begin,
	.thread_end = thread_end,
	.thread_stops = standing_thread_stops,
	.thread_resumes = standing_thread_resumes,
	.before_dump = standing_find_all,
	.settle = settle,
	.read = standing_read,
	.has_data = has_data,
	.write_facts = resident_write_facts,
};
