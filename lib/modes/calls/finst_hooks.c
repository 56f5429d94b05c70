/* finst_hooks.c - counts and times the calls of functions that were compiled with -finstrument-functions.
 *
 * Each thread keeps a shadow stack of its open calls. At every entry and exit, the time since the last one
 * goes to the innermost call. Exits can be missing: after longjmp(), after an exception in code from clang,
 * and when stacks are switched. So each call remembers where its frame is, and ends as soon as a later hook
 * finds that frame gone. */
#include "lib/modes/calls/finst.h"

#include "lib/base/arena.h"
#include "lib/base/pages.h"
#include "lib/base/sys.h"
#include "lib/loader/exports.h"
#include "lib/loader/objects.h"
#include "lib/modes/calls/count.h"
#include "lib/process/next.h"

#include <gnu/libc-version.h>
#include <string.h>

/* What finst_mark() returns in a signal handler that has interrupted a hook. */
#define MARK_IN_HOOK (UINT64_C(1) << 63)

/* This bit is set in the address of a frame on the thread's own stack. Frames on alternate stacks and in
 * coroutines thus compare as lower, and count as deeper. */
#define OWN_STACK (UINT64_C(1) << 63)

enum { FIRST_CALLS = 32, WHOLE_DEPTH = TREE_MAX_DEPTH - 8 };

struct pool finst_records;
_Atomic bool finst_has_calls;
THREAD_LOCAL struct finst_recorder *finst_self;

static finst_hook *next_enter, *next_exit;

static struct finst_record *record_at(uint32_t id)
{
	return pool_item(&finst_records, id, sizeof(struct finst_record));
}

/* The old stack stays mapped, since a thread that writes a dump may be reading it. */
static bool grow(struct finst_recorder *f)
{
	size_t old = (size_t)(f->end - f->calls), count = old ? 4 * old : FIRST_CALLS;
	size_t depth = (size_t)(f->top - f->calls);
	struct finst_call *calls = (old ? pages_map : arena_take)(count * sizeof(*calls));

	if (!calls)
		return false;
	if (f->calls)
		memcpy(calls, f->calls, old * sizeof(*calls));
	else
		*calls = (struct finst_call){ .frame = UINTPTR_MAX, .record = &f->discarded };

	uint64_t mask = sys_block_signals(); /* a signal handler might longjmp() out between the stores */

	f->calls = calls;
	f->end = calls + count;
	f->top = calls + depth;
	sys_restore_signals(mask);
	return true;
}

/* Sets a call's path and record. Beyond WHOLE_DEPTH, its path is the outer calls, a gap, its caller and
 * itself. */
static void find_path(struct finst_recorder *f, struct finst_call *call)
{
	struct tree *tree = &f->recorder.walk.tree;
	const struct finst_call *outer = call - f->calls > WHOLE_DEPTH ? f->calls + WHOLE_DEPTH : call - 1;
	const struct path *parent = outer->path.node && call->site ? &outer->path : NULL;

	if (outer != call - 1)
		parent = tree_child(tree, tree_child(tree, parent, MARKER_GAP), call[-1].site ?: MARKER_GAP);

	struct path *path = tree_child(tree, parent, call->site);
	uint32_t record = call->is_inherited ? 0 : recorder_record(&f->recorder, path);

	call->path = path ? *path : (struct path){ 0 };
	call->record = record ? record_at(record) : &f->discarded;
}

/* Moves the open calls to the paths under the thread's present labels. */
RARE static void relabel(struct finst_recorder *f)
{
	f->labels = f->recorder.thread->labels;

	const struct path *root = tree_root(&f->recorder.walk.tree, f->labels);

	f->calls->path = root ? *root : (struct path){ 0 };
	for (struct finst_call *call = f->calls + 1; call <= f->top; call++)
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
	uint32_t stub = count_stub_at(pc - 1); /* with --count-got, a function's address may be a stub's */
	site_entry entry = sites_learn(stub == NO_STUB ? pc : count_targets[stub] + 1, &no_memory);

	f->last_ticks = clock_ticks();
	return entry;
}

INLINE uintptr_t stack_bit(struct finst_recorder *f, uintptr_t sp)
{
	return likely(stack_limit(f->recorder.walk.stack, sp) != sp) ? OWN_STACK : 0;
}

/* Finds the frame of the function that called the hook, from its unwind rule. The frame is known by its CFA,
 * the stack pointer of that function's caller. */
INLINE void locate_frame(struct finst_recorder *f, struct finst_call *call, struct position at)
{
	uint32_t quick = (uint32_t)(sites_cached(at.pc) ?: learn(f, at.pc));
	uintptr_t cfa = quick_cfa(quick, at), limit = stack_limit(f->recorder.walk.stack, at.sp);
	const uintptr_t *slot = (const uintptr_t *)(cfa - quick_return_bytes(quick));

	call->has_cfa = (quick & QUICK) && cfa > at.sp;
	call->frame = (likely(call->has_cfa) ? cfa : at.sp + 1) | (likely(limit != at.sp) ? OWN_STACK : 0);
	call->slot = likely(call->has_cfa && cfa <= limit && *slot == call->return_address) ? slot : NULL;
}

/* The innermost call that is still open as `fresh` begins. A call has ended if its frame lies below the new
 * one, or if its return address was overwritten. Inlined functions share a frame. There, a call has ended if
 * it came from the same hook call as `fresh`, or has another return address. */
INLINE struct finst_call *innermost_open(struct finst_call *top, const struct finst_call *fresh)
{
	while (unlikely(top->frame < fresh->frame || (top->slot && *top->slot != top->return_address)))
		top--;
	for (struct finst_call *call = top; call->frame == fresh->frame; call--)
		if (unlikely(call->hook_pc == fresh->hook_pc ||
			     call->return_address != fresh->return_address))
			top = call - 1;
	return top;
}

INLINE void push(struct finst_recorder *f, struct finst_call fresh)
{
	site_entry entry = sites_cached(fresh.function + 1);

	fresh.site = site_id(likely(entry && !(entry & QUICK_OWN)) ? entry : learn(f, fresh.function + 1));
	if (unlikely(f->top + 1 == f->end) && !grow(f)) {
		profiler_lose(&finst_profiler, LOSS_NO_MEMORY, 1);
		return;
	}

	struct finst_call *call = f->top + 1;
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
		if (call->record == &f->discarded)
			profiler_lose(&finst_profiler, LOSS_NO_MEMORY, 1);
		store_relaxed(&finst_has_calls, true);
		f->last_ticks = clock_ticks();
	}
	if (likely(!recorder_is_paused())) {
		call->record->calls++;
		f->top->record->callees++;
	}
	atomic_signal_fence(memory_order_release); /* a signal handler may longjmp() out at any point */
	f->top = call;
}

INLINE void enter(struct finst_recorder *f, uintptr_t function, uintptr_t return_address, struct position at)
{
	struct finst_call fresh = { .function = function,
				    .return_address = return_address,
				    .hook_pc = at.pc };

	finst_charge(f);
	locate_frame(f, &fresh, at);
	f->top = innermost_open(f->top, &fresh);
	follow_labels(f);
	push(f, fresh);
}

INLINE void leave(struct finst_recorder *f, uintptr_t function, uintptr_t return_address, struct position at)
{
	/* A function may end by jumping to the hook, and its frame is then already gone. */
	uintptr_t stack = stack_bit(f, at.sp), lowest = (at.sp + (at.pc != return_address)) | stack;
	struct finst_call *top = f->top;

	finst_charge(f);
	while (unlikely(top->frame < lowest && (top->has_cfa || top->function != function)))
		top--;
	for (struct finst_call *call = top; call > f->calls && (call->frame & OWN_STACK) == stack; call--) {
		if (likely(call->function == function)) {
			top = call - 1;
			break;
		}
		if (call->has_cfa && call[-1].frame != call->frame)
			break;
	}
	f->top = top;
	follow_labels(f);
}

/* Notes a call from a signal handler that has interrupted a hook. Returns false if there is no room. */
RARE static bool defer(struct finst_recorder *f, uintptr_t function)
{
	uint32_t depth = f->deferred_depth++, at = f->deferred_count;

	while (at < FINST_MAX_DEFERRED && !atomic_compare_exchange_weak(&f->deferred_count, &at, at + 1))
		continue;
	if (at < FINST_MAX_DEFERRED) {
		f->deferred[at].function = function;
		f->deferred[at].depth = depth;
	}
	return at < FINST_MAX_DEFERRED;
}

/* Counts the deferred calls, as if the innermost open call had made them. */
RARE static void catch_up(struct finst_recorder *f)
{
	uint64_t mask = sys_block_signals();
	ptrdiff_t base = f->top - f->calls;

	for (uint32_t i = 0; i < f->deferred_count; i++) {
		if (f->top - f->calls > base + f->deferred[i].depth)
			f->top = f->calls + base + f->deferred[i].depth;
		push(f, (struct finst_call){ .function = f->deferred[i].function });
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

/* Enters a call in a thread that the library has not met, or whose destructors have run. If the thread cannot
 * be adopted, the call is counted in a borrowed recorder and does not stay open. */
RARE static void enter_without_recorder(uintptr_t function, uintptr_t return_address, struct position at)
{
	struct thread *thread = threads_for_hook(true);
	struct finst_recorder *f =
		thread ? (struct finst_recorder *)threads_recorder(thread, &finst_profiler) : NULL;

	if (!f || (!f->calls && !grow(f))) {
		profiler_lose(&finst_profiler, LOSS_NO_MEMORY, 1);
	} else if (recorder_enter(&f->recorder, EVENT_RELEASE)) {
		f->top = f->calls;
		enter(f, function, return_address, at);
		if (f != finst_self)
			f->top = f->calls;
		recorder_leave(&f->recorder);
	}
	if (thread)
		threads_put_back(thread);
}

static NOINLINE void record_enter(uintptr_t function, uintptr_t return_address, uintptr_t pc, uintptr_t sp,
				  uintptr_t fp)
{
	struct finst_recorder *f = finst_self;
	struct position at = { pc, sp, fp };

	if (unlikely(!f)) {
		enter_without_recorder(function, return_address, at);
	} else if (likely(!load_relaxed(&f->recorder.busy) || !defer(f, function)) &&
		   likely(recorder_enter(&f->recorder, EVENT_RELEASE))) {
		enter(f, function, return_address, at);
		finish(f);
	}
}

static NOINLINE void record_exit(uintptr_t function, uintptr_t return_address, uintptr_t pc, uintptr_t sp)
{
	struct finst_recorder *f = finst_self;

	if (unlikely(!f))
		return;
	if (unlikely(load_relaxed(&f->recorder.busy))) {
		f->deferred_depth -= f->deferred_depth > 0;
	} else if (likely(recorder_enter(&f->recorder, EVENT_RELEASE))) {
		leave(f, function, return_address, (struct position){ .pc = pc, .sp = sp });
		finish(f);
	}
}

void finst_hook_enter(void *function, void *return_address)
{
	struct position at = ARCH_CALLER();

	record_enter((uintptr_t)function, (uintptr_t)return_address, at.pc, at.sp, at.fp);
	if (unlikely(next_enter))
		next_enter(function, return_address);
}
HOOK_WITH(finst, __cyg_profile_func_enter, finst_hook_enter);

void finst_hook_exit(void *function, void *return_address)
{
	struct position at = ARCH_CALLER();

	record_exit((uintptr_t)function, (uintptr_t)return_address, at.pc, at.sp);
	if (unlikely(next_exit))
		next_exit(function, return_address);
}
HOOK_WITH(finst, __cyg_profile_func_exit, finst_hook_exit);

/* A library of the host may define these hooks too, and then still gets its calls. Those of glibc do nothing,
 * and are skipped. */
void finst_find_next_hooks(void)
{
	finst_hook *enters = NEXT_NAMED("__cyg_profile_func_enter");
	finst_hook *exits = NEXT_NAMED("__cyg_profile_func_exit");
	struct address_range libc = objects_range((uintptr_t)gnu_get_libc_version);

	next_enter = range_holds(&libc, (uintptr_t)enters) ? NULL : enters;
	next_exit = range_holds(&libc, (uintptr_t)exits) ? NULL : exits;
}

uint64_t finst_mark(void)
{
	const struct finst_recorder *f = finst_self;

	return !f ? 0 : f->recorder.busy ? MARK_IN_HOOK : (uint64_t)(f->top - f->calls);
}

/* A hook that the jump leaves will never finish, so this function releases the recorder in its place. */
void finst_jump(uint64_t mark)
{
	struct finst_recorder *f = finst_self;

	if (!f || mark == MARK_IN_HOOK)
		return;
	recorder_leave(&f->recorder);
	if (!recorder_enter(&f->recorder, EVENT_RELEASE))
		return;
	finst_charge(f);
	if (f->deferred_count)
		catch_up(f);
	if (mark < (uint64_t)(f->top - f->calls))
		f->top = f->calls + mark;
	finish(f);
}

/* Their frames lie above all others, so no hook ends them. */
void finst_inherit(const struct thread *opener, uint64_t mark)
{
	struct finst_recorder *f = finst_self;
	const struct finst_call *calls =
		((const struct finst_recorder *)threads_recorder(opener, &finst_profiler))->calls;
	const uint64_t hash = mark ? calls[mark].path.hash : 0;

	if (hash == f->inherited_hash || !recorder_enter(&f->recorder, EVENT_RELEASE))
		return;
	f->top = f->calls;
	for (uint64_t depth = 1; depth <= mark && (f->top + 1 < f->end || grow(f)); depth++) {
		f->top[1] = (struct finst_call){ .frame = UINTPTR_MAX,
						 .record = &f->discarded,
						 .site = calls[depth].site,
						 .is_inherited = true };
		f->top++;
	}
	f->inherited_hash = hash;
	relabel(f);
	finish(f);
}

/* In the child of a fork, the open calls stay open and get paths in the child's trees. */
void finst_thread_begin(struct recorder *recorder, const struct thread_origin *origin)
{
	struct finst_recorder *f = (struct finst_recorder *)recorder;

	(void)origin;
	if (!f->calls && !grow(f))
		return;
	if (f != finst_self) {
		f->top = f->calls;
		f->inherited_hash = 0;
	}
	f->labels = 0;
	f->last_ticks = clock_ticks();
	if (f->top != f->calls && !recorder->busy)
		relabel(f);
	finst_self = f;
}

void finst_thread_end(struct recorder *recorder)
{
	(void)recorder;
	finst_jump(0);
	finst_self = NULL;
}
