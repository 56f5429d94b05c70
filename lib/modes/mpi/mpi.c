/* mpi.c - the profiler behind --mpi, and the one hook through which all its calls pass.
 *
 * Every argument of these functions is an integer or a pointer, so the hook passes them on as words. It asks
 * MPI about them only once the call has succeeded: a query on a bad handle would run an error handler, and
 * perhaps not the one that the program expects. */
#include "lib/loader/find_object.h"
#include "lib/modes/mpi/bindings.h"
#include "lib/modes/mpi/error_handlers.h"
#include "lib/modes/mpi/hooks.h"
#include "lib/modes/mpi/peers.h"
#include "lib/modes/mpi/requests.h"
#include "lib/modes/mpi/tracing.h"

#include <errno.h>

enum { MPI_TIME, MPI_BYTES, COUNTERS };

struct mpi_recorder {
	struct traffic_recorder traffic;
	struct mpi_peers *peers;
	struct mpi_thread own;
};

static struct counter counters[COUNTERS] = {
	[MPI_TIME] = { .name = "MPI_TIME", .unit = "nanoseconds", .period = 1, .timing = TIMING_SUM },
	[MPI_BYTES] = { .name = "MPI_BYTES", .unit = "bytes", .period = 1, .timing = TIMING_SUM },
};
static struct pool records;
static _Atomic bool has_calls;

static struct mpi_recorder *recorder_of(const struct thread *thread)
{
	return (struct mpi_recorder *)threads_recorder(thread, &mpi_profiler);
}

/* The state may have served a thread that has ended inside a call. */
INLINE struct mpi_thread *state_of(struct thread *thread)
{
	struct mpi_thread *self = &recorder_of(thread)->own;

	if (unlikely(self->thread != thread || self->number != thread->number))
		*self = (struct mpi_thread){ thread, thread->number, .known_ranks = self->known_ranks,
					     .scratch = self->scratch };
	return self;
}

/* The words beyond the function's own are not set, and it does not read them. */
INLINE int pass_on(unsigned entry, const uintptr_t *a)
{
	typedef uintptr_t word;
	int (*next)(word, word, word, word, word, word, word, word, word, word, word, word, word) =
		mpi_hooks[entry].next;

	return next(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
}

/* Tells the calls that a PMPI tool makes while it handles one of the program's from those that a callback of
 * the program's makes meanwhile. Only bindings use a PMPI_ name on the program's behalf. */
static bool is_tools_own(const struct mpi_tool_call *outer, unsigned entry, struct position caller)
{
	struct found_object tool, object;

	if (caller.sp >= outer->sp)
		return false;
	if (entry % 2)
		return entry == outer->entry + 1 || mpi_bindings_skip(caller).pc == caller.pc;
	return find_object((uintptr_t)mpi_hooks[outer->entry].next, false, &tool) &&
	       find_object(caller.pc - 1, false, &object) && object.link_map == tool.link_map;
}

/* MPI_Startall() is one call with a send buffer, but each of its messages has its own size. */
INLINE void add_transfers(struct traffic_call *timed, const struct mpi_transfers *transfers)
{
	struct mpi_recorder *self = (struct mpi_recorder *)timed->recorder;
	bool is_first = true;

	for (size_t i = 0; i < transfers->count; i++) {
		const struct mpi_note *note = &transfers->items[i].note;

		if (!note->has_buffer)
			continue;
		traffic_add(timed, MPI_BYTES, is_first, note->bytes);
		sizes_add(&self->traffic.sizes[MPI_BYTES - 1], note->bytes);
		if (note->world_peer >= 0 &&
		    !mpi_peers_add(&self->peers, (uint32_t)note->world_peer, note->bytes))
			profiler_lose(&mpi_profiler, LOSS_NO_MEMORY, 1);
		is_first = false;
	}
}

INLINE int record(struct mpi_call *call, unsigned entry, struct position caller)
{
	const struct mpi_tool_call outer = call->self->in_tool;
	struct mpi_transfers transfers;
	struct traffic_call timed;
	int *const error = &errno;
	const unsigned errors = mpi_errors_handled;

	mpi_requests_before(call, &transfers);
	traffic_begin(&timed, &mpi_profiler, mpi_bindings_skip(caller), &call->function->name, 0);
	if (unlikely(trace_profiler.is_on))
		mpi_trace_enter(call, caller.sp);

	const mpi_handle freed = unlikely(mpi_has(call, ARG_FREED)) ? mpi_requests_forget(call) : 0;
	const uint32_t translations = call->self->translations;

	call->self->in_tool = (struct mpi_tool_call){ mpi_hooks_is_tool(entry) ? caller.sp : 0, entry };
	call->frees = load_acquire(&mpi_frees);

	const int rc = pass_on(entry, call->arguments), saved_errno = *error;
	const bool has_failed = rc || mpi_errors_handled != errors || load_relaxed(&mpi_errors_may_hide);

	call->end_ticks = clock_ticks();
	mpi_errors_handled = errors; /* a failure in a callback is not one of the call around it */
	call->self->in_tool = outer.sp > caller.sp ? outer : (struct mpi_tool_call){ 0 };
	if (unlikely(freed) &&
	    call->self->translations != translations) /* a callback may have used it again */
		mpi_note_free(freed);
	mpi_requests_after(call, &transfers, has_failed);
	if (unlikely(call->is_traced))
		mpi_trace_exit(call, caller.sp, !has_failed && mpi_found_nothing(call));
	if (traffic_end_at(&timed, call->end_ticks, 0)) {
		add_transfers(&timed, &transfers);
		traffic_leave(&timed);
	}
	mpi_requests_release(call, &transfers);
	*error = saved_errno;
	return rc;
}

/* A thread that has no state of its own, as in its last destructors, borrows one for the whole call. */
int mpi_hook(uintptr_t *arguments, unsigned entry, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
	if (unlikely(entry >= MPI_FIRST_HANDLER_ENTRY)) {
		mpi_error_handler_run(entry, arguments);
		return 0;
	}

	const struct position caller = { arch_plain_address(pc), sp, fp };
	struct mpi_call call = { &mpi_functions[entry / 2], .arguments = arguments };
	struct thread *const own = threads_self;
	struct thread *thread = own;
	int rc;

	for (unsigned i = MPI_REGISTER_ARGUMENTS; i < call.function->arity; i++)
		arguments[i] = ((const volatile uintptr_t *)sp)[i - MPI_REGISTER_ARGUMENTS];
	if (unlikely(!load_relaxed(&has_calls)))
		has_calls = true;
	if (unlikely(!thread) && mpi_profiler.is_active && !(thread = threads_for_hook(true)))
		profiler_lose(&mpi_profiler, LOSS_NO_MEMORY, 1);
	call.self = likely(thread) ? state_of(thread) : NULL;
	if (likely(thread && call.function->kind >= KIND_PLAIN) &&
	    !(unlikely(call.self->in_tool.sp) && is_tools_own(&call.self->in_tool, entry, caller))) {
		rc = record(&call, entry, caller);
	} else {
		if (mpi_has(&call, ARG_FREED))
			mpi_requests_forget(&call);
		if (mpi_has(&call, ARG_HANDLER))
			*mpi_argument(&call, ARG_HANDLER) =
				mpi_error_handler_wrap(*mpi_argument(&call, ARG_HANDLER));
		rc = pass_on(entry, arguments);
	}
	if (unlikely(thread != own))
		threads_put_back(thread);
	return rc;
}

static bool start(void)
{
	mpi_hooks_start();
	return true;
}

static void settle(bool wholly)
{
	(void)wholly;
	traffic_settle(&mpi_profiler);
}

static void review(void)
{
	mpi_hooks_review(has_calls);
}

static void reset(bool in_fork)
{
	traffic_reset(&mpi_profiler);
	FOR_EACH_THREAD(thread) {
		if (in_fork)
			recorder_of(thread)->peers = NULL;
		mpi_peers_clear(recorder_of(thread)->peers);
	}
}

static void write_facts(void)
{
	traffic_write_facts(&mpi_profiler);
	FOR_EACH_THREAD(thread)
		mpi_peers_write(recorder_of(thread)->peers);
}

struct profiler mpi_profiler = {
	.counters = counters,
	TRAFFIC_PROFILER(COUNTERS),
	.records = &records,
	.recorder_bytes = sizeof(struct mpi_recorder),
	.start = start,
	.thread_begin = traffic_thread_begin,
	.settle = settle,
	.review = review,
	.reset = reset,
	.write_facts = write_facts,
};
