#include "lib/modes/pulse/standing.h"

#include "lib/base/arch_sampling.h"
#include "lib/base/fault_guard.h"
#include "lib/base/sys.h"
#include "lib/dump/dump.h"
#include "lib/modes/sampling/blocked.h"
#include "lib/record/threads.h"

#define POLL_NS NS_PER_MS

/* How often the threads are polled before the dump goes on without the rest. At the end of a process a
 * launcher's SIGKILL may follow in a fifth of a second. */
enum { SNAPSHOT_POLLS = 100, LAST_POLLS = 40 };

static bool threads_have_pulse;
static uint32_t round_number;
static struct thread *outside; /* has the tree of the stacks that are walked from outside */

static struct standing_recorder *recorder_of(const struct thread *thread)
{
	return (struct standing_recorder *)threads_recorder(thread, &pulse_profiler);
}

void standing_start(bool has_pulse)
{
	threads_have_pulse = has_pulse;
	outside = NULL;
	FOR_EACH_THREAD(thread)
		recorder_of(thread)->answer = recorder_of(thread)->stopped_at = 0;
}

struct own_walk {
	const ucontext_t *context; /* if null, the stack is that of `caller` */
	struct position caller;
	enum labels_state state;
	uint32_t record;
};

static void walk_guarded(void *argument)
{
	struct own_walk *own = argument;
	struct sampling_recorder *sampled = &recorder_of(threads_self)->sampled;

	sampling_walk(sampled, threads_self->labels, own->state);
	own->record = sampling_record(sampled, own->context ? sampling_here(sampled, own->context, own->state)
							    : recorder_walk(&sampled->recorder, own->caller));
}

/* The thread may have crashed, so nothing about its stack is trusted. */
static uint32_t walk_own_stack(struct own_walk own)
{
	struct standing_recorder *self = recorder_of(threads_self);
	uint64_t mask = fault_guard_open();

	if (!self->is_walking) {
		self->is_walking = true;
		if (!fault_guard_run(walk_guarded, &own))
			walk_forget(&self->sampled.recorder.walk);
		self->is_walking = false;
	}
	fault_guard_close(mask);
	return own.record;
}

void standing_answer(const ucontext_t *context)
{
	struct standing_recorder *self = threads_self ? recorder_of(threads_self) : NULL;

	if (self && load_relaxed(&self->is_asked) && atomic_exchange(&self->is_asked, false))
		self->answer = walk_own_stack((struct own_walk){
			context, .state = arch_came_from_kernel(context) ? STATE_KERNEL : STATE_USER });
}

void standing_thread_stops(const ucontext_t *context)
{
	if (threads_self && !recorder_of(threads_self)->stopped_at)
		recorder_of(threads_self)->stopped_at = walk_own_stack((struct own_walk){
			context, ARCH_CALLER(),
			.state = context && arch_was_waiting(context) ? STATE_WAITING : STATE_USER });
}

void standing_thread_resumes(void)
{
	if (threads_self)
		recorder_of(threads_self)->stopped_at = 0;
}

static uint32_t record_of(const struct thread *thread)
{
	return recorder_of(thread)->stopped_at ?: recorder_of(thread)->answer;
}

/* Returns whether all have been found. */
static bool poll_threads(bool looks_from_outside)
{
	bool has_all = true;
	int error = 0;

	FOR_EACH_THREAD(thread) {
		uint64_t cpu_ns = thread->tid && !record_of(thread)
					  ? sampling_clock_ns(thread->tid, SAMPLING_EXACT)
					  : 0;
		uint32_t record =
			cpu_ns && looks_from_outside && outside
				? blocked_record(&recorder_of(outside)->sampled, thread, cpu_ns, &error)
				: 0;

		if (record)
			recorder_of(thread)->answer = record;
		has_all &= record || !cpu_ns;
	}
	return has_all;
}

static uint32_t unsampled_record(const struct thread *thread)
{
	struct sampling_recorder *sampled = &recorder_of(outside)->sampled;
	struct tree *tree = &sampled->recorder.walk.tree;

	return sampling_record(sampled, tree_child(tree, tree_root(tree, thread->labels), MARKER_UNSAMPLED));
}

static void count_thread(const struct thread *thread)
{
	uint32_t id = record_of(thread) ?: outside ? unsampled_record(thread) : 0;
	struct standing_record *record = id ? profiler_record(&pulse_profiler, id) : NULL;

	if (record)
		*record = (struct standing_record){ round_number,
						    record->round == round_number ? record->threads + 1 : 1 };
	else
		profiler_lose(&pulse_profiler, LOSS_NO_MEMORY, 1);
}

/* A thread that is being parked is about to answer by itself, unless it is stuck in the kernel. */
void standing_find_all(const struct dump_request *request)
{
	pulse_profiler.counter_count = dump_shows_threads(request);
	pulse_profiler.losses[LOSS_NO_MEMORY] = 0;
	if (!pulse_profiler.counter_count)
		return;

	unsigned polls = request->parks_threads           ? LAST_POLLS
			 : !threads_have_pulse            ? 1
			 : request->kind == DUMP_SNAPSHOT ? SNAPSHOT_POLLS
							  : LAST_POLLS;
	uint64_t mask = fault_guard_open();

	outside = outside ?: threads_reserve();
	round_number++;
	FOR_EACH_THREAD(thread) {
		recorder_of(thread)->answer = 0;
		recorder_of(thread)->is_asked = true;
	}
	while (!poll_threads(!request->parks_threads || polls == 1) && --polls)
		sys_sleep_ns(POLL_NS);
	FOR_EACH_THREAD(thread) {
		recorder_of(thread)->is_asked = false;
		if (thread->tid && sampling_clock_ns(thread->tid, SAMPLING_EXACT))
			count_thread(thread);
	}
	fault_guard_close(mask);
}

void standing_read(const void *memory, struct value *values)
{
	const struct standing_record *record = memory;
	uint64_t threads = record->round == round_number ? record->threads : 0;

	values[0] = (struct value){ threads, threads, threads };
}
