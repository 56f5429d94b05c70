/* wall.c - finds out where threads wait, for -pr. cpu.c samples their running time, and owns the counter and
 * the records.
 *
 * The sampler thread walks a blocked thread's stack from outside, and does so again only when the thread's
 * CPU clock has moved.
 *
 * The wall clock less a thread's CPU clock says exactly how long it has not run. The part of that time which
 * has not been charged yet is its "backlog". The time that the scheduler says it has spent in the run queue
 * is taken out, and goes to [waiting for a CPU]. The rest goes to the stack at which the thread is next found
 * blocked. */
#include "lib/base/lock.h"
#include "lib/base/sys.h"
#include "lib/loader/exports.h"
#include "lib/modes/sampling/blocked.h"
#include "lib/modes/sampling/sampler_thread.h"
#include "lib/modes/time/cpu.h"
#include "lib/process/log.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/record/threads.h"
#include "lib/unwind/named_sites.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define SHORTEST_INTERVAL_NS NS_PER_MS
#define LONGEST_INTERVAL_NS NS_PER_SECOND

enum {
	SLEEP_PER_WORK = 75,    /* the sampler thread polls less often rather than use more of a core */
	SMOOTHING = 16,         /* rounds over which the cost of polling is averaged */
	LEAST_YIELD_NS = 20000, /* a quicker sched_yield() has kept the CPU */
	BACKLOG_INTERVALS = 8,  /* in a thread that is not found blocked, more backlog is [unsampled] */
};

struct wall_recorder {
	struct recorder recorder;
	struct lock lock; /* guards the members below, and keeps the thread from ending */
	_Atomic bool running;
	bool has_moved;                                   /* it has run since wait_record was found */
	uint32_t wait_record, unsampled, unsampled_queue; /* records, or 0 */
	uint64_t wall_ns, cpu_ns, queue_ns;               /* its clocks when last read */
	uint64_t team_key;                                /* of its place when wait_record was found */
	int64_t backlog_ns;
	uint64_t fraction_ns;         /* taken off the backlog, but not a whole tick yet */
	_Atomic uint64_t queue_ticks; /* in the run queue; charged at the next sample of CPU time */
};

static uint64_t period_ns, interval_ns;
static uint32_t queue_site;
static struct thread *waits_owner; /* has the tree of the blocked threads' stacks */
static _Atomic uint64_t thread_serial;
static _Atomic int proc_error;

static struct wall_recorder *recorder_of(const struct thread *thread)
{
	return (struct wall_recorder *)threads_recorder(thread, &wall_profiler);
}

static struct sampling_recorder *tree_of(const struct thread *thread)
{
	return (struct sampling_recorder *)threads_recorder(thread, &cpu_profiler);
}

static uint64_t cpu_clock_ns(const struct wall_recorder *wall)
{
	return sampling_clock_ns(wall->recorder.thread->tid, SAMPLING_EXACT);
}

/* Adds the time for which the thread has not run to its backlog. Returns whether it has run since the last
 * call. */
static bool read_clocks(struct wall_recorder *wall, uint64_t now)
{
	uint64_t cpu_ns = cpu_clock_ns(wall);
	bool has_run = cpu_ns != wall->cpu_ns;

	if (!cpu_ns) { /* the thread has ended by a raw system call */
		wall->running = false;
		return false;
	}
	if (!recorder_is_paused())
		wall->backlog_ns += (int64_t)(now - wall->wall_ns) - (int64_t)(cpu_ns - wall->cpu_ns);
	wall->wall_ns = now;
	wall->cpu_ns = cpu_ns;
	wall->has_moved |= has_run;
	return has_run;
}

/* Takes up to `ns` off the backlog, and returns the ticks that are then complete. */
static uint64_t take_backlog(struct wall_recorder *wall, int64_t ns)
{
	ns = ns < wall->backlog_ns ? ns : wall->backlog_ns;
	if (ns <= 0)
		return 0;
	uint64_t sum = wall->fraction_ns + (uint64_t)ns;

	wall->backlog_ns -= ns;
	wall->fraction_ns = sum % period_ns;
	return sum / period_ns;
}

static void charge_backlog(struct wall_recorder *wall)
{
	cpu_charge(wall->wait_record ? wall->wait_record : wall->unsampled, take_backlog(wall, INT64_MAX),
		   STATE_WAITING);
}

/* Moves the thread's new time in the run queue from the backlog to queue_ticks. schedstat has three numbers:
 * the time on a CPU, the time in the run queue, and the number of time slices. */
static void take_out_queue_time(struct wall_recorder *wall)
{
	char line[80];

	if (!sampler_thread_has_own_files ||
	    blocked_read_task_file(wall->recorder.thread, "schedstat", line, sizeof(line)) <= 0 ||
	    !strchr(line, ' '))
		return;
	uint64_t queue_ns = strtoull(strchr(line, ' '), NULL, 10);

	wall->queue_ticks += take_backlog(wall, (int64_t)(queue_ns - wall->queue_ns));
	wall->queue_ns = queue_ns;
}

static uint32_t find_wait_record(const struct wall_recorder *wall)
{
	int error = sampler_thread_has_own_files ? 0 : -EPERM;
	uint32_t record =
		error ? 0 : blocked_record(tree_of(waits_owner), wall->recorder.thread, wall->cpu_ns, &error);

	if (error)
		proc_error = error;
	return record;
}

static void poll_thread(struct wall_recorder *wall, uint64_t now)
{
	bool has_run = read_clocks(wall, now);
	int64_t most_ns = (int64_t)(BACKLOG_INTERVALS * interval_ns);

	if (!wall->running || recorder_is_paused())
		return;

	/* A worker of LLVM's OpenMP sleeps on when its barrier ends, and is then idle. */
	uint64_t team_key = teams_place_key(teams_place(&wall->recorder.thread->teams, true));

	if (!wall->has_moved && team_key == wall->team_key) {
		charge_backlog(wall);
		return;
	}
	wall->team_key = team_key;

	uint32_t wait_record = find_wait_record(wall);

	/* The scheduler adds to the time in the run queue only when a thread leaves that queue. */
	if (wait_record || wall->wait_record || (has_run && wall->backlog_ns > most_ns / 2))
		take_out_queue_time(wall);
	if (wait_record) {
		wall->wait_record = wait_record;
		wall->has_moved = false;
	}
	if (wall->wait_record)
		charge_backlog(wall);
	else if (has_run)
		cpu_charge(wall->unsampled, take_backlog(wall, wall->backlog_ns - most_ns), STATE_WAITING);
	wall->wait_record = wait_record;
}

/* Returns the time until the next round of polling. It grows with the cost of a round, and varies so that the
 * sampler thread does not fall in step with the host. */
static uint64_t next_interval(void)
{
	static uint64_t used_ns, usual_ns, rounds;
	uint64_t before = used_ns;

	used_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);

	/* A round that has met new addresses is slow and says little about the next, so its cost is
	 * capped. */
	uint64_t cost_ns = used_ns - (before < used_ns ? before : 0),
		 limit_ns = 4 * interval_ns / SLEEP_PER_WORK;

	usual_ns = (usual_ns * (SMOOTHING - 1) + (cost_ns < limit_ns ? cost_ns : limit_ns)) / SMOOTHING;
	interval_ns = usual_ns * SLEEP_PER_WORK > period_ns ? usual_ns * SLEEP_PER_WORK : period_ns;
	interval_ns = interval_ns < SHORTEST_INTERVAL_NS  ? SHORTEST_INTERVAL_NS
		      : interval_ns > LONGEST_INTERVAL_NS ? LONGEST_INTERVAL_NS
							  : interval_ns;
	return interval_ns / 2 + sampling_phase(rounds++, interval_ns);
}

static uint64_t poll_threads(void)
{
	uint64_t now = process_age_ns();

	FOR_EACH_THREAD(thread) {
		struct wall_recorder *wall = recorder_of(thread);

		if (waits_owner && load_relaxed(&wall->running) && lock_take(&wall->lock)) {
			if (wall->running)
				poll_thread(wall, now);
			lock_release(&wall->lock);
		}
	}
	return next_interval();
}

void wall_sample(const ucontext_t *context)
{
	struct sampling_recorder *tree = tree_of(threads_self);
	uint64_t ticks = atomic_exchange(&recorder_of(threads_self)->queue_ticks, 0);

	if (!ticks)
		return;
	struct path *path = sampling_here(tree, context, STATE_WAITING);

	cpu_charge(sampling_record(tree, tree_child(&tree->recorder.walk.tree, path, queue_site)), ticks,
		   STATE_WAITING);
}

/* Charges `ns` to [waiting for a CPU] below the call of sched_yield(), and adds it to queue_ns so that it is
 * not taken from schedstat again. */
static void charge_yield(struct position caller, uint64_t ns)
{
	struct wall_recorder *wall = recorder_of(threads_self);
	struct thread_origin call = { .caller = caller, .routine = (uintptr_t)NEXT(sched_yield) };
	uint64_t ticks = 0;

	if (!wall->running || !lock_take(&wall->lock))
		return;
	read_clocks(wall, process_age_ns());
	if (!recorder_is_paused())
		ticks = take_backlog(wall, (int64_t)ns);
	wall->queue_ns += ns;
	lock_release(&wall->lock);
	if (ticks)
		cpu_charge(sampling_origin_record(tree_of(threads_self), &call, STATE_WAITING, queue_site),
			   ticks, STATE_WAITING);
}

static NOINLINE int yield_and_measure(struct position caller)
{
	uint64_t before = process_age_ns();
	int rc = NEXT(sched_yield)(), saved_errno = errno;
	uint64_t ns = process_age_ns() - before;

	if (ns >= LEAST_YIELD_NS && !process_in_vfork_child()) {
		uint64_t mask = sys_block_signals();

		charge_yield(caller, ns);
		sys_restore_signals(mask);
	}
	errno = saved_errno;
	return rc;
}

/* MPI and OpenMP runtimes wait by calling sched_yield() in a loop. That takes so little CPU time that few
 * samples land there, and without this hook the time in the run queue would go to the code that computes. */
static int hook_sched_yield(void)
{
	return threads_self ? yield_and_measure(ARCH_CALLER()) : NEXT(sched_yield)();
}
HOOK(waits, sched_yield);
HOOK_ALIAS(waits, __sched_yield, sched_yield);
HOOK_WITH(waits, thrd_yield, hook_sched_yield);

static void thread_begin(struct recorder *recorder, const struct thread_origin *origin)
{
	struct wall_recorder *wall = (struct wall_recorder *)recorder;
	struct sampling_recorder *tree = tree_of(recorder->thread);

	if (origin->is_first) {
		FOR_EACH_THREAD(thread) /* a fork copies no other threads */
			recorder_of(thread)->running = false;
		waits_owner = threads_reserve();
		thread_serial = sampling_first_phase();
	}
	wall->unsampled = sampling_origin_record(tree, origin, STATE_WAITING, MARKER_UNSAMPLED);
	wall->unsampled_queue = sampling_origin_record(tree, origin, STATE_WAITING, queue_site);
	wall->has_moved = true;
	wall->wait_record = 0;
	wall->cpu_ns = cpu_clock_ns(wall);
	wall->wall_ns = process_age_ns();
	wall->queue_ns = 0;
	wall->queue_ticks = 0;
	wall->backlog_ns = 0;
	wall->fraction_ns = sampling_phase(thread_serial++, period_ns);
	wall->running = true;
}

static void settle_thread(struct wall_recorder *wall, bool wholly, bool ends)
{
	bool locked = lock_take(&wall->lock);

	if (wall->running)
		read_clocks(wall, process_age_ns());
	if (wall->running && wholly) {
		charge_backlog(wall);
		cpu_charge(wall->unsampled_queue, atomic_exchange(&wall->queue_ticks, 0), STATE_WAITING);
	}
	if (ends)
		wall->running = false;
	if (locked)
		lock_release(&wall->lock);
}

static void thread_end(struct recorder *recorder)
{
	settle_thread((struct wall_recorder *)recorder, true, true);
}

static void settle(bool wholly)
{
	FOR_EACH_THREAD(thread)
		settle_thread(recorder_of(thread), wholly, false);
}

static void reset(bool in_fork)
{
	FOR_EACH_THREAD(thread) {
		struct wall_recorder *wall = recorder_of(thread);

		if (!in_fork && lock_take(&wall->lock)) {
			wall->backlog_ns = 0;
			wall->queue_ticks = 0;
			lock_release(&wall->lock);
		}
	}
}

static void review(void)
{
	if (proc_error)
		log_warning("waits are [unsampled]: /proc/self/task/TID/syscall cannot be read: %s",
			    sys_error_text(proc_error));
}

static bool start(void)
{
	interval_ns = period_ns = NS_PER_SECOND / process.options.frequency;
	queue_site = named_site(&(struct named_frame){ .kind = NAMED_MARKER, .name = "[waiting for a CPU]" });
	if (!queue_site)
		queue_site = MARKER_UNSAMPLED;
	sampler_thread_add(poll_threads);
	return true;
}

struct profiler wall_profiler = {
	.recorder_bytes = sizeof(struct wall_recorder),
	.start = start,
	.thread_begin = thread_begin,
	.thread_end = thread_end,
	.settle = settle,
	.review = review,
	.is_sampler = true,
	.reset = reset,
};
