/* finst.c - counts and times the calls of functions that were compiled with -finstrument-functions.
 *
 * Each thread keeps a stack of its open calls, and at every event the time since the last goes to the
 * innermost. Exits can be missing: after longjmp(), after an exception in clang's code, and when stacks are
 * switched. So each call remembers where its frame is, and ends as soon as an event shows that frame to be
 * gone. */
#include "lib/modes/calls/finst.h"

#include "lib/base/arena.h"
#include "lib/base/clock.h"
#include "lib/base/pages.h"
#include "lib/base/sys.h"
#include "lib/dump/format.h"
#include "lib/loader/objects.h"
#include "lib/modes/calls/count.h"
#include "lib/process/log.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/record/threads.h"

#include <gnu/libc-version.h>
#include <string.h>

/* In a mark that was made by a signal handler which had interrupted a hook. */
#define MARK_IN_HOOK (UINT64_C(1) << 63)

/* Sorts a thread's own stack above all others: signal stacks and coroutines count as deeper. */
#define OWN_STACK (UINT64_C(1) << 63)

enum { CALL_TIME, CALL_COUNT, COUNTERS };
enum { FIRST_CALLS = 32, WHOLE_DEPTH = TREE_MAX_DEPTH - 8, MAX_DEFERRED = 64, TRIAL_CALLS = 256, TRIALS = 9 };

struct finst_record {
	uint64_t calls, ticks, callees;
};

struct call {
	uintptr_t function, return_address;
	uintptr_t hook_pc;     /* differs between the functions that are inlined in one frame */
	uintptr_t frame;       /* the caller's sp if is_placed, or else a guess; maybe with OWN_STACK */
	const uintptr_t *slot; /* holds return_address while the frame lives */
	struct finst_record *record;
	struct path path;
	uint32_t site;
	bool is_placed;
};

struct finst_recorder {
	struct recorder recorder;
	struct call *calls, *top, *end; /* calls[0] stands for the root */
	uint64_t last_ticks;
	uint32_t labels; /* under which the calls' paths are */
	struct finst_record nobodys;

	/* The calls of signal handlers that have interrupted a hook. They are counted, but not timed. */
	_Atomic uint32_t deferred_count;
	uint32_t deferred_depth;
	struct {
		uintptr_t function;
		uint32_t depth;
	} deferred[MAX_DEFERRED];
};

typedef void hook(void *function, void *return_address);

static struct counter counters[COUNTERS] = {
	[CALL_TIME] = { .name = "CALL_TIME", .unit = "nanoseconds", .period = 1 },
	[CALL_COUNT] = { .name = "CALL_COUNT", .unit = "count", .period = 1 },
};
static struct pool records;
static _Atomic bool has_calls;
static hook *next_enter, *next_exit;
static THREAD_LOCAL struct finst_recorder *own;

/* What TRIAL_CALLS pairs of hooks add to the function that is called, and to its caller. */
static uint64_t inner_ticks, outer_ticks;

static struct finst_record *record_at(uint32_t id)
{
	return pool_item(&records, id, sizeof(struct finst_record));
}

/* A plain read of the clock would overtake a short function's last instructions, and give them to its caller.
 */
INLINE void charge(struct finst_recorder *f)
{
	uint64_t now = clock_ticks_in_order();

	if (likely(!recorder_is_paused()))
		f->top->record->ticks += clock_between(f->last_ticks, now);
	f->last_ticks = now;
}

/* Old memory stays mapped, for a thread that writes a dump. */
static bool grow(struct finst_recorder *f)
{
	size_t old = (size_t)(f->end - f->calls), count = old ? 4 * old : FIRST_CALLS;
	size_t depth = (size_t)(f->top - f->calls);
	struct call *calls = (old ? pages_map : arena_take)(count * sizeof(*calls));

	if (!calls)
		return false;
	if (old)
		memcpy(calls, f->calls, old * sizeof(*calls));
	else
		*calls = (struct call){ .frame = UINTPTR_MAX, .record = &f->nobodys };

	uint64_t mask = sys_block_signals(); /* a handler may jump away for good */

	f->calls = calls;
	f->end = calls + count;
	f->top = calls + depth;
	sys_restore_signals(mask);
	return true;
}

/* A very deep call keeps the outer frames and its own caller. */
static void find_path(struct finst_recorder *f, struct call *call)
{
	struct tree *tree = &f->recorder.walk.tree;
	const struct call *outer = call - f->calls > WHOLE_DEPTH ? f->calls + WHOLE_DEPTH : call - 1;
	const struct path *parent = outer->path.node && call->site ? &outer->path : NULL;

	if (outer != call - 1)
		parent = tree_child(tree, tree_child(tree, parent, MARKER_GAP), call[-1].site ?: MARKER_GAP);

	struct path *path = tree_child(tree, parent, call->site);
	uint32_t record = recorder_record(&f->recorder, path);

	call->path = path ? *path : (struct path){ 0 };
	call->record = record ? record_at(record) : &f->nobodys;
}

RARE static void relabel(struct finst_recorder *f)
{
	f->labels = f->recorder.thread->labels;

	const struct path *root = tree_root(&f->recorder.walk.tree, f->labels);

	f->calls->path = root ? *root : (struct path){ 0 };
	for (struct call *call = f->calls + 1; call <= f->top; call++)
		find_path(f, call);
	f->last_ticks = clock_ticks();
}

INLINE void follow_labels(struct finst_recorder *f)
{
	if (unlikely(f->labels != load_relaxed(&f->recorder.thread->labels)))
		relabel(f);
}

RARE static site_entry learn(struct finst_recorder *f, uintptr_t pc)
{
	bool no_memory = false;
	uint32_t stub = count_stub_at(pc - 1); /* under --count-got, a function's address may be one */
	site_entry entry = sites_learn(stub == NO_STUB ? pc : count_targets[stub] + 1, &no_memory);

	f->last_ticks = clock_ticks();
	return entry;
}

INLINE uintptr_t stack_bit(struct finst_recorder *f, uintptr_t sp)
{
	return likely(stack_limit(f->recorder.walk.stack, sp) != sp) ? OWN_STACK : 0;
}

INLINE void place(struct finst_recorder *f, struct call *call, struct position at)
{
	uint32_t quick = (uint32_t)(sites_cached(at.pc) ?: learn(f, at.pc));
	uintptr_t cfa = quick_cfa(quick, at), limit = stack_limit(f->recorder.walk.stack, at.sp);
	const uintptr_t *slot = (const uintptr_t *)(cfa - quick_return_bytes(quick));

	call->is_placed = (quick & QUICK) && cfa > at.sp;
	call->frame = (likely(call->is_placed) ? cfa : at.sp + 1) | (likely(limit != at.sp) ? OWN_STACK : 0);
	call->slot = likely(call->is_placed && cfa <= limit && *slot == call->return_address) ? slot : NULL;
}

/* The innermost call that is still open as `fresh` begins. */
INLINE struct call *survivor(struct call *top, const struct call *fresh)
{
	while (unlikely(top->frame < fresh->frame || (top->slot && *top->slot != top->return_address)))
		top--;
	for (struct call *call = top; call->frame == fresh->frame; call--)
		if (unlikely(call->hook_pc == fresh->hook_pc ||
			     call->return_address != fresh->return_address))
			top = call - 1;
	return top;
}

INLINE void push(struct finst_recorder *f, struct call fresh)
{
	site_entry entry = sites_cached(fresh.function + 1);

	fresh.site = site_id(likely(entry && !(entry & QUICK_OWN)) ? entry : learn(f, fresh.function + 1));
	if (unlikely(f->top + 1 == f->end) && !grow(f)) {
		profiler_lose(&finst_profiler, LOSS_NO_MEMORY, 1);
		return;
	}

	struct call *call = f->top + 1;
	const struct path *path =
		likely(f->top->path.node && f->top - f->calls <= WHOLE_DEPTH)
			? tree_find(&f->recorder.walk.tree, tree_hash(f->top->path.hash, fresh.site))
			: NULL;

	*call = fresh;
	if (likely(path && path->record)) {
		call->path = *path;
		call->record = record_at(path->record);
	} else {
		find_path(f, call);
		if (call->record == &f->nobodys)
			profiler_lose(&finst_profiler, LOSS_NO_MEMORY, 1);
		store_relaxed(&has_calls, true);
		f->last_ticks = clock_ticks();
	}
	if (likely(!recorder_is_paused())) {
		call->record->calls++;
		f->top->record->callees++;
	}
	atomic_signal_fence(memory_order_release); /* a signal handler may leave from here for good */
	f->top = call;
}

INLINE void enter(struct finst_recorder *f, uintptr_t function, uintptr_t return_address, struct position at)
{
	struct call fresh = { .function = function, .return_address = return_address, .hook_pc = at.pc };

	charge(f);
	place(f, &fresh, at);
	f->top = survivor(f->top, &fresh);
	follow_labels(f);
	push(f, fresh);
}

INLINE void leave(struct finst_recorder *f, uintptr_t function, uintptr_t return_address, struct position at)
{
	/* A function may end by jumping to the hook, and its frame is then already gone. */
	uintptr_t stack = stack_bit(f, at.sp), lowest = (at.sp + (at.pc != return_address)) | stack;
	struct call *top = f->top;

	charge(f);
	while (unlikely(top->frame < lowest && (top->is_placed || top->function != function)))
		top--;
	for (struct call *call = top; call > f->calls && (call->frame & OWN_STACK) == stack; call--) {
		if (likely(call->function == function)) {
			top = call - 1;
			break;
		}
		if (call->is_placed && call[-1].frame != call->frame)
			break;
	}
	f->top = top;
	follow_labels(f);
}

/* Returns false if there is no room. */
RARE static bool defer(struct finst_recorder *f, uintptr_t function)
{
	uint32_t depth = f->deferred_depth++, at = f->deferred_count;

	while (at < MAX_DEFERRED && !atomic_compare_exchange_weak(&f->deferred_count, &at, at + 1))
		continue;
	if (at < MAX_DEFERRED) {
		f->deferred[at].function = function;
		f->deferred[at].depth = depth;
	}
	return at < MAX_DEFERRED;
}

RARE static void catch_up(struct finst_recorder *f)
{
	uint64_t mask = sys_block_signals();
	ptrdiff_t base = f->top - f->calls;

	for (uint32_t i = 0; i < f->deferred_count; i++) {
		if (f->top - f->calls > base + f->deferred[i].depth)
			f->top = f->calls + base + f->deferred[i].depth;
		push(f, (struct call){ .function = f->deferred[i].function });
	}
	f->top = f->calls + base;
	f->deferred_count = f->deferred_depth = 0;
	sys_restore_signals(mask);
}

INLINE void finish(struct finst_recorder *f)
{
	if (unlikely(load_relaxed(&f->deferred_count)))
		catch_up(f);
	recorder_leave(&f->recorder);
}

/* A thread that the library has not met, or whose destructors have run. */
RARE static void enter_as_stranger(uintptr_t function, uintptr_t return_address, struct position at)
{
	struct thread *thread = threads_for_hook(true);
	struct finst_recorder *f =
		thread ? (struct finst_recorder *)threads_recorder(thread, &finst_profiler) : NULL;

	if (!f || (!f->calls && !grow(f))) {
		profiler_lose(&finst_profiler, LOSS_NO_MEMORY, 1);
	} else if (recorder_enter(&f->recorder, EVENT_RELEASE)) {
		f->top = f->calls;
		enter(f, function, return_address, at);
		if (f != own)
			f->top = f->calls;
		recorder_leave(&f->recorder);
	}
	if (thread)
		threads_put_back(thread);
}

EXPORT hook __cyg_profile_func_enter, __cyg_profile_func_exit;

static NOINLINE void record_enter(uintptr_t function, uintptr_t return_address, uintptr_t pc, uintptr_t sp,
				  uintptr_t fp)
{
	struct finst_recorder *f = own;
	struct position at = { pc, sp, fp };

	if (unlikely(!f)) {
		enter_as_stranger(function, return_address, at);
	} else if (likely(!load_relaxed(&f->recorder.busy) || !defer(f, function)) &&
		   likely(recorder_enter(&f->recorder, EVENT_RELEASE))) {
		enter(f, function, return_address, at);
		finish(f);
	}
}

static NOINLINE void record_exit(uintptr_t function, uintptr_t return_address, uintptr_t pc, uintptr_t sp)
{
	struct finst_recorder *f = own;

	if (unlikely(!f))
		return;
	if (unlikely(load_relaxed(&f->recorder.busy))) {
		f->deferred_depth -= f->deferred_depth > 0;
	} else if (likely(recorder_enter(&f->recorder, EVENT_RELEASE))) {
		leave(f, function, return_address, (struct position){ .pc = pc, .sp = sp });
		finish(f);
	}
}

EXPORT void __cyg_profile_func_enter(void *function, void *return_address)
{
	if (finst_profiler.is_active) {
		struct position at = ARCH_CALLER();

		record_enter((uintptr_t)function, (uintptr_t)return_address, at.pc, at.sp, at.fp);
	}
	if (unlikely(next_enter))
		next_enter(function, return_address);
}

EXPORT void __cyg_profile_func_exit(void *function, void *return_address)
{
	if (finst_profiler.is_active) {
		struct position at = ARCH_CALLER();

		record_exit((uintptr_t)function, (uintptr_t)return_address, at.pc, at.sp);
	}
	if (unlikely(next_exit))
		next_exit(function, return_address);
}

/* A library of the host's may have hooks of its own. Those of glibc do nothing. */
__attribute__((constructor)) static void find_next(void)
{
	hook *enters = NEXT(__cyg_profile_func_enter);
	hook *exits = NEXT(__cyg_profile_func_exit);
	struct address_range libc = objects_range((uintptr_t)gnu_get_libc_version);

	next_enter = range_holds(&libc, (uintptr_t)enters) ? NULL : enters;
	next_exit = range_holds(&libc, (uintptr_t)exits) ? NULL : exits;
}

uint64_t finst_mark(void)
{
	const struct finst_recorder *f = own;

	return !f ? 0 : f->recorder.busy ? MARK_IN_HOOK : (uint64_t)(f->top - f->calls);
}

/* A hook that the jump leaves will never finish, so this takes its place. */
void finst_jump(uint64_t mark)
{
	struct finst_recorder *f = own;

	if (!f || mark == MARK_IN_HOOK)
		return;
	recorder_leave(&f->recorder);
	if (!recorder_enter(&f->recorder, EVENT_RELEASE))
		return;
	charge(f);
	if (f->deferred_count)
		catch_up(f);
	if (mark < (uint64_t)(f->top - f->calls))
		f->top = f->calls + mark;
	finish(f);
}

static bool start(void)
{
	clock_start();
	return true;
}

static NOINLINE void trial_callee(void)
{
	__cyg_profile_func_enter((void *)trial_callee, __builtin_return_address(0));
	__cyg_profile_func_exit((void *)trial_callee, __builtin_return_address(0));
	__asm__ volatile("");
}

/* The least of several trials, since only noise makes one longer. */
static void calibrate(struct finst_recorder *f)
{
	bool was_paused = recorder_is_paused();

	recorder_set_paused(false);
	inner_ticks = outer_ticks = UINT64_MAX;
	for (unsigned trial = 0; trial < TRIALS; trial++) {
		trial_callee();

		struct finst_record *callee = f->calls[1].record;

		*callee = f->nobodys = (struct finst_record){ 0 };
		for (unsigned i = 0; i < TRIAL_CALLS; i++)
			trial_callee();
		inner_ticks = callee->ticks < inner_ticks ? callee->ticks : inner_ticks;
		outer_ticks = f->nobodys.ticks < outer_ticks ? f->nobodys.ticks : outer_ticks;
		*callee = (struct finst_record){ 0 };
	}
	has_calls = false;
	recorder_set_paused(was_paused);
}

static void activate(void)
{
	if (own)
		calibrate(own);
}

/* After a fork the open calls go on, in new trees. */
static void thread_begin(struct recorder *recorder, const struct thread_origin *origin)
{
	struct finst_recorder *f = (struct finst_recorder *)recorder;

	(void)origin;
	if (!f->calls && !grow(f))
		return;
	if (f != own)
		f->top = f->calls;
	f->labels = 0;
	f->last_ticks = clock_ticks();
	if (f->top != f->calls && !recorder->busy)
		relabel(f);
	own = f;
}

static void thread_end(struct recorder *recorder)
{
	(void)recorder;
	finst_jump(0);
	own = NULL;
}

static void settle(bool wholly)
{
	(void)wholly;
	clock_calibrate();
	FOR_EACH_THREAD(thread) {
		struct finst_recorder *f = (struct finst_recorder *)threads_recorder(thread, &finst_profiler);

		if (thread->tid && f->top)
			charge(f);
	}
}

static void review(void)
{
	if (!has_calls && process_is_main())
		log_warning(
			"-finst found no calls in %s: compile it with -finstrument-functions, and without a "
			"__cyg_profile_func_enter of its own",
			text_base_name(process.argv0));
}

static void reset(bool in_fork)
{
	if (in_fork)
		has_calls = false;
}

static bool has_data(void)
{
	return has_calls;
}

static void read_record(const void *memory, struct value *values)
{
	const struct finst_record *record = memory;
	uint64_t hooks = (record->calls * inner_ticks + record->callees * outer_ticks) / TRIAL_CALLS;
	uint64_t ns = clock_span_ns(clock_between(hooks, record->ticks));

	values[CALL_TIME] = (struct value){ record->calls, ns, ns };
	values[CALL_COUNT] = (struct value){ record->calls, record->calls, record->calls };
}

static void write_facts(void)
{
	if (!has_calls)
		return;
	format_plain_fact(
		"warning",
		"CALL_TIME is elapsed time less an estimate of the hooks' own cost, so it is rough for "
		"functions that take less than some 100 ns a call");
}

struct profiler finst_profiler = {
	.counters = counters,
	.counter_count = COUNTERS,
	.records = &records,
	.record_bytes = sizeof(struct finst_record),
	.recorder_bytes = sizeof(struct finst_recorder),
	.start = start,
	.activate = activate,
	.thread_begin = thread_begin,
	.thread_end = thread_end,
	.settle = settle,
	.review = review,
	.reset = reset,
	.read = read_record,
	.write_facts = write_facts,
	.has_data = has_data,
};
