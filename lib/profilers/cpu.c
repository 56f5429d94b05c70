/* cpu.c - samples CPU time with one timer per thread, on that thread's own clock.
 *
 * Tick n of a thread is due when its clock shows base + n periods. The kernel looks at timers only once per
 * scheduler tick, so a sample may stand for several, and a short thread may end with ticks that were due and
 * never signalled. Those are charged to [unsampled]. Either way each tick is counted once. */
#include "lib/base/sys.h"
#include "lib/core/log.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/signals/signals.h"

enum { FRAMES_PER_SKIP = 50000 };

struct cpu_recorder {
	struct recorder recorder;
	_Atomic bool running;
	bool has_timer;
	int timer;
	clockid_t clock;
	uint32_t unsampled; /* a record, or 0 */
	uint32_t skips;
	uint64_t base_ns, signalled;
	_Atomic uint64_t counted, settled_ns;
	_Atomic uint64_t owed; /* due when recording was paused; the next sample stands for them too */
};

static struct counter counter = { .name = "PERF_TICKS", .unit = "nanoseconds", .is_sampled = true };
static struct pool records;
static _Atomic uint64_t thread_serial;
static _Atomic bool has_samples;

/* What the process clock has beyond its threads' clocks: threads that we never saw, and threads' last
 * moments. */
static struct {
	uint32_t record;
	uint64_t process_ns;
	_Atomic uint64_t threads_ns;
	int64_t balance_ns, recorded_ns;
} rest;

static _Atomic uint64_t *ticks_of(uint32_t record)
{
	return pool_item(&records, record, sizeof(uint64_t));
}

static uint32_t record_of(struct recorder *recorder, struct path *path)
{
	return recorder_record(recorder, path, &records, sizeof(uint64_t));
}

static void charge(uint32_t record, uint64_t ticks)
{
	if (record)
		*ticks_of(record) += ticks;
	else
		profilers_lose(PROFILER_CPU, LOSS_NO_MEMORY, ticks);
}

/* Raises *mark to `value`, and returns by how much. */
static uint64_t advance(_Atomic uint64_t *mark, uint64_t value)
{
	uint64_t old = load_relaxed(mark);

	while (old < value && !atomic_compare_exchange_weak(mark, &old, value))
		continue;
	return old < value ? value - old : 0;
}

/* Any thread may call. Returns the ticks that are due. */
static uint64_t settle_thread(struct cpu_recorder *cpu, bool wholly)
{
	uint64_t now = sys_clock_ns(cpu->clock);

	if (!now)
		return 0;
	uint64_t due = (now - cpu->base_ns) / counter.period, missed = advance(&cpu->counted, due);

	rest.threads_ns += advance(&cpu->settled_ns, now);
	if (!recorder_is_paused())
		cpu->owed += missed;
	if (wholly && cpu->owed)
		charge(cpu->unsampled, atomic_exchange(&cpu->owed, 0));
	return due;
}

static void arm(struct cpu_recorder *cpu)
{
	cpu->signalled = settle_thread(cpu, true);

	struct itimerspec when = { .it_interval = sys_timespec(counter.period),
				   .it_value = sys_timespec(cpu->base_ns +
							    (cpu->signalled + 1) * counter.period) };

	if (cpu->has_timer)
		SYS(timer_settime, cpu->timer, TIMER_ABSTIME, &when, NULL);
}

static struct cpu_recorder *own_recorder(void)
{
	return threads_self ? (struct cpu_recorder *)threads_self->recorders[PROFILER_CPU] : NULL;
}

static void sample(const siginfo_t *info, const ucontext_t *context)
{
	struct cpu_recorder *cpu = own_recorder();

	if (!cpu || !cpu->running)
		return;
	cpu->signalled += 1 + (uint64_t)info->si_overrun;
	if (cpu->skips) { /* walks that take as long as a period would starve the host */
		cpu->skips--;
		return;
	}
	uint64_t ticks = advance(&cpu->counted, cpu->signalled);

	if (recorder_is_paused())
		return;
	ticks += atomic_exchange(&cpu->owed, 0);
	if (!ticks)
		return;

	struct walk *walk = &cpu->recorder.walk;
	struct path *path = walk_from_signal(walk, context);
	struct path *hook = path ? walk_library_caller(walk, !recorder_is_in_hook()) : path;

	if (hook)
		path = tree_child(&walk->tree, hook, MARKER_OVERHEAD);
	charge(record_of(&cpu->recorder, path), ticks);
	cpu->skips = walk->depth / FRAMES_PER_SKIP;
	store_relaxed(&has_samples, true);
}

static bool owns(const siginfo_t *info)
{
	return info->si_code == SI_TIMER && info->si_value.sival_ptr == &counter;
}

static void hold(bool held)
{
	struct cpu_recorder *cpu = own_recorder();

	if (!cpu || !cpu->running || !cpu->has_timer)
		return;
	if (held)
		SYS(timer_settime, cpu->timer, 0, &(struct itimerspec){ 0 }, NULL);
	else
		arm(cpu);
}

static uint32_t make_unsampled(struct recorder *recorder, const struct thread_origin *origin)
{
	struct walk *walk = &recorder->walk;
	const struct position *caller = &origin->caller;
	struct path *path = caller->pc ? walk_from_call(walk, caller->pc, caller->sp, caller->fp)
				       : tree_root(&walk->tree, *walk->labels);
	bool no_memory = false;
	site_entry routine = origin->routine ? sites_learn(origin->routine + 1, &no_memory) : 0;

	if (routine)
		path = tree_child(&walk->tree, path, site_id(routine));
	return record_of(recorder, tree_child(&walk->tree, path, MARKER_UNSAMPLED));
}

/* Returns what the thread's clock showed when this program, or this forked child, began. */
static uint64_t begin_process(void)
{
	struct thread *nobody = threads_reserve();
	uint64_t thread_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	uint64_t own_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - process.cpu_before_ns;

	rest.record =
		nobody ? make_unsampled(nobody->recorders[PROFILER_CPU], &(struct thread_origin){ 0 }) : 0;
	rest.process_ns = process.cpu_before_ns;
	rest.threads_ns = 0;
	rest.balance_ns = rest.recorded_ns = 0;
	thread_serial = 0;
	return thread_ns > own_ns ? thread_ns - own_ns : 0;
}

static void thread_begin(struct recorder *recorder, const struct thread_origin *origin)
{
	struct cpu_recorder *cpu = (struct cpu_recorder *)recorder;
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF };

	if (origin->is_first) {
		FOR_EACH_THREAD(thread) /* a fork copies neither threads nor timers */
			((struct cpu_recorder *)thread->recorders[PROFILER_CPU])->running = false;
	}
	uint64_t start_ns = origin->is_first ? begin_process() : 0;

	/* Phases from this sequence cover the period evenly, so many short threads add up to the right time
	 * with far less noise than random ones would leave. The first is a half: plain rounding. */
	uint64_t phase = (((thread_serial++ * GOLDEN_RATIO >> 32) ^ 1U << 31) * counter.period) >> 32;

	cpu->base_ns = start_ns - phase;
	cpu->settled_ns = start_ns;
	cpu->counted = 0;
	cpu->owed = 0;
	cpu->skips = 0;
	cpu->unsampled = make_unsampled(recorder, origin);
	cpu->clock = (clockid_t)(~(unsigned)recorder->thread->tid << 3 | 6); /* as pthread_getcpuclockid() */
	event.sigev_value.sival_ptr = &counter;
	event._sigev_un._tid = recorder->thread->tid;

	long rc = SYS(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &cpu->timer);

	cpu->has_timer = rc == 0;
	if (rc < 0)
		log_warning("the time of some threads is [unsampled]: no timer (see ulimit -i): %s",
			    sys_error_text((int)rc));
	cpu->running = true;
	arm(cpu);
}

static void thread_end(struct recorder *recorder)
{
	struct cpu_recorder *cpu = (struct cpu_recorder *)recorder;

	if (cpu->has_timer)
		SYS(timer_delete, cpu->timer);
	settle_thread(cpu, true);
	cpu->running = false;
}

static void settle(bool wholly)
{
	/* The process clock is read first, so that a thread which is running is not taken for an unknown one.
	 */
	uint64_t now = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);

	FOR_EACH_THREAD(thread) {
		struct cpu_recorder *cpu = (struct cpu_recorder *)thread->recorders[PROFILER_CPU];

		if (cpu->running)
			settle_thread(cpu, wholly);
	}
	int64_t passed = (int64_t)(now - rest.process_ns), period = (int64_t)counter.period;
	int64_t unknown = passed - (int64_t)atomic_exchange(&rest.threads_ns, 0);

	rest.process_ns = now;
	if (recorder_is_paused())
		return;
	rest.recorded_ns += passed;
	rest.balance_ns += unknown;
	if (rest.balance_ns >= period) {
		charge(rest.record, (uint64_t)(rest.balance_ns / period));
		rest.balance_ns %= period;
	}
}

static void reset(bool in_fork)
{
	(void)in_fork;
	FOR_EACH_THREAD(thread)
		((struct cpu_recorder *)thread->recorders[PROFILER_CPU])->owed = 0;
	has_samples = false;
	rest.balance_ns = rest.recorded_ns = 0;
}

static bool has_news(void)
{
	return has_samples || rest.recorded_ns >= (int64_t)(20 * NS_PER_MS);
}

static bool start(void)
{
	static const struct sampler sampler = { owns, sample, hold };

	if (!process.options.cpu)
		return false;
	counter.period = NS_PER_SECOND / process.options.frequency;
	signals_sampler = &sampler;
	return true;
}

static void read_record(uint32_t record, struct value *values)
{
	uint64_t ticks = *ticks_of(record);

	values[0] = (struct value){ ticks, ticks, ticks };
}

static void clear_record(uint32_t record)
{
	*ticks_of(record) = 0;
}

const struct profiler cpu_profiler = {
	.counters = &counter,
	.counter_count = 1,
	.recorder_bytes = sizeof(struct cpu_recorder),
	.start = start,
	.thread_begin = thread_begin,
	.thread_end = thread_end,
	.settle = settle,
	.reset = reset,
	.read = read_record,
	.clear = clear_record,
	.has_news = has_news,
};
