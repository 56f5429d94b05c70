/* cpu.c - samples CPU time with one POSIX timer for each thread, on that thread's own CPU clock.
 *
 * A "tick" is one period of --frequency. Tick n of a thread is due when its clock shows base_ns plus n
 * periods. The kernel looks at CPU timers only once per scheduler tick, so one sample may stand for several
 * ticks, and a short thread may end with ticks that were due and never signalled. Those are charged to
 * [unsampled]. Either way each tick is counted once. Above the scheduler's rate, task_clock.c adds samples in
 * user mode.
 *
 * The same samples are the running part of -pr. wall.c adds the waiting. */
#include "lib/modes/time/cpu.h"

#include "lib/base/arch_sampling.h"
#include "lib/base/sys.h"
#include "lib/modes/sampling/short_children.h"
#include "lib/modes/time/doubts.h"
#include "lib/modes/time/kernel_stacks.h"
#include "lib/modes/time/task_clock.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/axis.h"
#include "lib/record/helper_thread.h"
#include "lib/record/threads.h"
#include "lib/signals/signals.h"

#define LEAST_DATA_NS (20 * NS_PER_MS)
#define KERNEL_BACKLOG_NS (20 * NS_PER_MS) /* see due_in_user_mode() */

/* After a deep stack, one signal is skipped for each so many frames: without the task clock, and with it. */
enum { FRAMES_PER_SKIP = 50000, FRAMES_PER_CLOCK_SKIP = 1000 };

struct cpu_recorder {
	struct sampling_recorder sampled;
	_Atomic bool running;
	bool has_timer, is_suspended;
	int timer, tid;
	uint32_t unsampled;          /* a record, or 0 */
	uint32_t skips;              /* signals still to be skipped */
	uint64_t base_ns, signalled; /* `signalled` is the last tick for which the timer has fired */
	uint64_t user_ns, kernel_ns; /* by the scheduler's ticks, at the last sample */
	_Atomic uint64_t counted;    /* the last tick that has been accounted for */
	_Atomic uint64_t settled_ns; /* the clock at the last settle_thread() */
	_Atomic uint64_t owed;       /* ticks that fell due before a pause; the next sample takes them */
	struct kernel_stacks kernel;
};

struct times {
	_Atomic uint64_t cpu, wall;
};

enum { OF_CPU, OF_WALL };

static struct times total, of_children; /* the second is a part of the first */
static struct counter counters[2];
static uint64_t period;
static struct pool records;
static _Atomic uint64_t thread_serial;
static _Atomic bool has_samples;

/* The time by which the process's CPU clock is ahead of its threads' clocks. It belongs to threads that the
 * library never saw, and to the last moments of threads that have ended. */
static struct {
	uint32_t record;
	uint64_t process_ns;
	_Atomic uint64_t threads_ns;
	int64_t balance_ns;
} unattributed;

static struct cpu_recorder *recorder_of(const struct thread *thread)
{
	return (struct cpu_recorder *)threads_recorder(thread, &cpu_profiler);
}

static bool wants_user_only(void)
{
	return process.options.user && !process.options.cpu;
}

static void add_times(uint32_t record, uint64_t cpu, uint64_t wall)
{
	if (!record) {
		profiler_lose(&cpu_profiler, LOSS_NO_MEMORY, wall);
		return;
	}
	struct times *times = profiler_record(&cpu_profiler, record);

	times->cpu += cpu;
	times->wall += wall;
	total.cpu += cpu;
	total.wall += wall;
	if (wall)
		axis_note(&cpu_profiler, record, process_age_ns());
}

void cpu_charge(uint32_t record, uint64_t ticks, enum labels_state state)
{
	bool is_running = state != STATE_WAITING && (state != STATE_KERNEL || !wants_user_only());

	if (ticks)
		add_times(record, is_running ? ticks : 0, ticks);
}

/* No sample says in which mode these ticks were spent. -pu needs to know, so it splits them as the thread's
 * whole time is split. */
static void charge_unsampled(const struct cpu_recorder *cpu, uint64_t ticks)
{
	uint64_t in_kernel = 0;

	if (wants_user_only()) {
		uint64_t user = sampling_clock_ns(cpu->tid, SAMPLING_USER_TICKS);
		uint64_t all = sampling_clock_ns(cpu->tid, SAMPLING_ALL_TICKS);

		if (all > user)
			in_kernel = (uint64_t)(((unsigned __int128)ticks * (all - user) + all / 2) / all);
	}
	cpu_charge(cpu->unsampled, in_kernel, STATE_KERNEL);
	cpu_charge(cpu->unsampled, ticks - in_kernel, STATE_USER);
}

/* Accounts for the ticks that are due and that no sample has taken. With `wholly` they go to [unsampled], and
 * otherwise they are left for the next sample. Returns the number of the last tick that is due. Any thread
 * may call. */
static uint64_t settle_thread(struct cpu_recorder *cpu, bool wholly)
{
	uint64_t now = sampling_clock_ns(cpu->tid, SAMPLING_EXACT);

	if (!now)
		return 0;
	uint64_t due = (now - cpu->base_ns) / period, missed = sampling_advance(&cpu->counted, due);

	unattributed.threads_ns += sampling_advance(&cpu->settled_ns, now);
	if (!recorder_is_paused())
		cpu->owed += missed;
	if (wholly && cpu->owed)
		charge_unsampled(cpu, atomic_exchange(&cpu->owed, 0));
	return due;
}

static void arm(struct cpu_recorder *cpu)
{
	cpu->signalled = settle_thread(cpu, true);

	struct itimerspec when = { .it_interval = sys_timespec(period),
				   .it_value = sys_timespec(cpu->base_ns + (cpu->signalled + 1) * period) };

	if (cpu->has_timer)
		SYS(timer_settime, cpu->timer, TIMER_ABSTIME, &when, NULL);
}

/* Finds the mode that the thread was in when the timer fired. The clocks tell how many scheduler ticks since
 * the last call found it in each mode, but not in which order. If there were both kinds, the registers tell
 * about the last. They also decide if neither clock has moved, as when a hypervisor has taken the whole tick.
 */
static enum labels_state state_at_tick(struct cpu_recorder *cpu, const ucontext_t *context)
{
	uint64_t user = sampling_clock_ns(cpu->tid, SAMPLING_USER_TICKS);
	uint64_t all = sampling_clock_ns(cpu->tid, SAMPLING_ALL_TICKS);
	uint64_t kernel = all > user ? all - user : 0;
	bool was_in_kernel = kernel > cpu->kernel_ns, was_in_user = user != cpu->user_ns;
	bool in_kernel = was_in_kernel == was_in_user ? arch_came_from_kernel(context) : was_in_kernel;

	cpu->user_ns = user;
	cpu->kernel_ns = kernel;
	return in_kernel ? STATE_KERNEL : STATE_USER;
}

static uint64_t due_now(const struct cpu_recorder *cpu)
{
	return (sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu->base_ns) / period;
}

/* Returns the tick up to which a sample in user mode is charged when the task clock is open. Such a sample
 * takes only the ticks that the task clock has sampled. The others are assumed to have been spent in the
 * kernel, and the next timer signal that finds the thread there takes them all, including any whose sample
 * perf has dropped. The timer seldom misses the kernel for longer than KERNEL_BACKLOG_NS, so any backlog
 * beyond that goes to this sample. */
static uint64_t due_in_user_mode(const struct cpu_recorder *cpu)
{
	uint64_t due = due_now(cpu), sampled = cpu->counted + task_clock_take(),
		 most = KERNEL_BACKLOG_NS / period;

	return sampled > due ? due : sampled + most < due ? due - most : sampled;
}

static void charge_overhead(struct cpu_recorder *cpu, const ucontext_t *context, enum labels_state state)
{
	struct sampling_recorder *sampled = &cpu->sampled;
	uint64_t ticks = sampling_advance(&cpu->counted, due_now(cpu));

	if (ticks)
		cpu_charge(sampling_record(sampled, tree_child(&sampled->recorder.walk.tree,
							       sampling_here(sampled, context, state),
							       MARKER_OVERHEAD)),
			   ticks, state);
}

void cpu_charge_overhead(const ucontext_t *context)
{
	if (recorder_of(threads_self)->running && !recorder_is_paused())
		charge_overhead(recorder_of(threads_self), context, STATE_USER);
}

static void record_sample(struct cpu_recorder *cpu, const ucontext_t *context, enum labels_state state,
			  uint64_t ticks)
{
	struct sampling_recorder *sampled = &cpu->sampled;

	if (state == STATE_KERNEL && wants_user_only() && !process.options.wall)
		return;

	struct path *path = sampling_here(sampled, context, state);

	if (state == STATE_KERNEL)
		kernel_stacks_charge(&cpu->kernel, sampled, path, context, ticks);
	else
		cpu_charge(sampling_record(sampled, path), ticks, state);
	cpu->skips = (sampled->recorder.walk.depth + sampled->recorder.walk.extra_effort) /
		     (task_clock_is_open() ? FRAMES_PER_CLOCK_SKIP : FRAMES_PER_SKIP);
	store_relaxed(&has_samples, true);
	if (process.options.wall)
		wall_sample(context);
	/* Starting to sample the kernel's stacks takes a while, and that time is charged to [ipp
	 * overhead]. */
	if (state == STATE_KERNEL && kernel_stacks_consider(&cpu->kernel, ticks * period))
		charge_overhead(cpu, context, state);
}

static void sample(const siginfo_t *info, const ucontext_t *context)
{
	struct cpu_recorder *cpu = threads_self ? recorder_of(threads_self) : NULL;
	enum labels_state state = STATE_USER;

	if (!cpu || !cpu->running)
		return;

	uint64_t kernel_before_ns = cpu->kernel_ns;

	if (info->si_code == SI_TIMER) {
		cpu->signalled += 1 + (uint64_t)info->si_overrun;
		state = state_at_tick(cpu, context);
	}
	if (cpu->skips) { /* walks that took a whole period would starve the host */
		cpu->skips--;
		return;
	}
	bool is_by_clock = task_clock_is_open() && state == STATE_USER;
	uint64_t ticks =
		sampling_advance(&cpu->counted, is_by_clock ? due_in_user_mode(cpu) : cpu->signalled);

	if (!recorder_is_paused())
		doubts_note_sample(ticks, period, (int64_t)(cpu->kernel_ns - kernel_before_ns));
	if (!recorder_is_paused() && (ticks += atomic_exchange(&cpu->owed, 0)))
		record_sample(cpu, context, state, ticks);
	if (info->si_code == SI_TIMER && !cpu->is_suspended)
		task_clock_open();
}

static bool owns(const siginfo_t *info)
{
	return (info->si_code == SI_TIMER && info->si_value.sival_ptr == counters) || task_clock_owns(info);
}

/* Stops or restarts the calling thread's samples. perf_event_open() is slow, so on a restart the task clock
 * is left closed until the next timer signal. */
static void suspend(bool suspended)
{
	struct cpu_recorder *cpu = threads_self ? recorder_of(threads_self) : NULL;

	if (!cpu || !cpu->running)
		return;
	cpu->is_suspended = suspended;
	if (suspended && cpu->has_timer)
		SYS(timer_settime, cpu->timer, 0, &(struct itimerspec){ 0 }, NULL);
	if (suspended)
		task_clock_close();
	else
		arm(cpu);
}

/* Returns what the thread's clock showed when this program, or this forked child, began. */
static uint64_t begin_process(void)
{
	struct thread *reserved = threads_reserve();
	uint64_t thread_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	uint64_t own_ns = process_cpu_ns();

	unattributed.record =
		reserved ? sampling_origin_record(&recorder_of(reserved)->sampled,
						  &(struct thread_origin){ 0 }, STATE_NONE, MARKER_UNSAMPLED)
			 : 0;
	unattributed.process_ns = process.cpu_before_ns;
	unattributed.threads_ns = helper_threads_cpu_ns = 0;
	unattributed.balance_ns = 0;
	thread_serial = sampling_first_phase();
	return thread_ns > own_ns ? thread_ns - own_ns : 0;
}

static void thread_begin(struct recorder *recorder, const struct thread_origin *origin)
{
	struct cpu_recorder *cpu = (struct cpu_recorder *)recorder;
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF };

	if (origin->is_first) {
		task_clock_forget();
		FOR_EACH_THREAD(thread) { /* a fork copies neither threads nor timers */
			recorder_of(thread)->running = false;
			kernel_stacks_end(&recorder_of(thread)->kernel, true);
		}
	}
	uint64_t start_ns = origin->is_first ? begin_process() : 0;

	cpu->base_ns = start_ns - sampling_phase(thread_serial++, period);
	cpu->settled_ns = start_ns;
	cpu->counted = 0;
	cpu->owed = 0;
	cpu->skips = 0;
	cpu->is_suspended = false;
	cpu->user_ns = cpu->kernel_ns = 0;
	cpu->unsampled = sampling_origin_record(&cpu->sampled, origin, STATE_NONE, MARKER_UNSAMPLED);
	cpu->tid = recorder->thread->tid;
	event.sigev_value.sival_ptr = counters;
	event._sigev_un._tid = recorder->thread->tid;

	long rc = SYS(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &cpu->timer);

	cpu->has_timer = rc == 0;
	if (rc < 0)
		log_warning("the time of some threads is [unsampled]: no timer (see ulimit -i): %s",
			    sys_error_text((int)rc));
	if (origin->is_first) /* other threads may end before their first tick */
		task_clock_open();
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

	bool has_no_rings = (task_clock_is_open() || cpu->kernel.ring.page) && process_in_vfork_child();

	if (has_no_rings)
		task_clock_forget();
	task_clock_close();
	kernel_stacks_end(&cpu->kernel, has_no_rings);
}

static void take_from_children(void)
{
	uint64_t cpu = short_children_take(&cpu_profiler, OF_CPU),
		 wall = short_children_take(&cpu_profiler, OF_WALL);

	add_times(unattributed.record, cpu, wall);
	of_children.cpu += cpu;
	of_children.wall += wall;
}

static void give_to_parent(void)
{
	short_children_give(&cpu_profiler, OF_CPU, atomic_exchange(&total.cpu, 0));
	short_children_give(&cpu_profiler, OF_WALL, atomic_exchange(&total.wall, 0));
}

static void write_facts(void)
{
	const char *last = counters[cpu_profiler.counter_count - 1].name;

	if (process.options.cpu || process.options.user) {
		short_children_explain(counters[0].name, of_children.cpu, total.cpu);
		doubts_explain_lumps(counters[0].name, total.cpu);
	}
	if (process.options.wall) {
		short_children_explain(last, of_children.wall, total.wall);
		doubts_explain_lumps(last, total.wall);
		doubts_explain_theft(last, total.cpu, total.wall);
	}
}

static void settle(bool wholly)
{
	/* The process's clock is read before the threads' clocks. Otherwise the time for which a thread runs
	 * between the two readings would count as unattributed. */
	uint64_t now = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);

	FOR_EACH_THREAD(thread) {
		if (recorder_of(thread)->running)
			settle_thread(recorder_of(thread), wholly);
	}
	int64_t passed = (int64_t)(now - unattributed.process_ns);
	uint64_t known =
		atomic_exchange(&unattributed.threads_ns, 0) + atomic_exchange(&helper_threads_cpu_ns, 0);

	unattributed.process_ns = now;
	take_from_children();
	if (recorder_is_paused())
		return;
	unattributed.balance_ns += passed - (int64_t)known;
	if (unattributed.balance_ns >= (int64_t)period) {
		cpu_charge(unattributed.record, (uint64_t)unattributed.balance_ns / period, STATE_NONE);
		unattributed.balance_ns %= (int64_t)period;
	}
}

static void reset(bool in_fork)
{
	(void)in_fork;
	FOR_EACH_THREAD(thread)
		recorder_of(thread)->owed = 0;
	has_samples = false;
	doubts_reset();
	total.cpu = total.wall = of_children.cpu = of_children.wall = 0;
	unattributed.balance_ns = 0;
}

/* Whether a program of a few milliseconds gets a tick is chance, and that should not decide whether it leaves
 * a file. */
static bool has_data(void)
{
	return (has_samples && process_cpu_ns() >= period / 2) ||
	       (total.wall * period >= LEAST_DATA_NS && process_age_ns() >= period / 2) ||
	       (total.wall && short_children_is_orphan());
}

static void add_counter(const char *name)
{
	counters[cpu_profiler.counter_count++] = (struct counter){ .name = name,
								   .unit = "nanoseconds",
								   .period = period,
								   .is_sampled = true,
								   .timing = TIMING_SUM };
}

static bool start(void)
{
	static const struct signal_sampler sampler = { owns, sample, suspend };
	const struct options *options = &process.options;
	bool has_cpu = options->cpu || options->user;

	cpu_profiler.tick_ns = period = NS_PER_SECOND / options->frequency;
	if (has_cpu)
		add_counter("PERF_TICKS");
	if (options->wall) /* igprof has one name for all its clocks */
		add_counter(options->as_igprof && !has_cpu ? "PERF_TICKS" : "WALL_TICKS");
	task_clock_start(options->frequency);
	short_children_start();
	doubts_start();
	signals_prof_sampler = &sampler;
	return true;
}

static void read_record(const void *record, struct value *values)
{
	const struct times *times = record;
	uint64_t cpu = times->cpu, wall = times->wall;

	values[0] = (struct value){ cpu, cpu, cpu };
	if (process.options.wall)
		values[cpu_profiler.counter_count - 1] = (struct value){ wall, wall, wall };
}

struct profiler cpu_profiler = {
	.counters = counters,
	.records = &records,
	.record_bytes = sizeof(struct times),
	.recorder_bytes = sizeof(struct cpu_recorder),
	.start = start,
	.thread_begin = thread_begin,
	.thread_end = thread_end,
	.settle = settle,
	.reset = reset,
	.read = read_record,
	.has_data = has_data,
	.write_facts = write_facts,
	.dump_skipped = give_to_parent,
	.is_sampler = true,
};
