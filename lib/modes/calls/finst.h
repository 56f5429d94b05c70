/* finst.h - the shadow call stack of -finst. finst_hooks.c keeps it, and finst.c is the profiler. The hooks
 * on setjmp() and longjmp() use only finst_mark() and finst_jump(). Signal-safe. */
#ifndef LIB_MODES_CALLS_FINST_H
#define LIB_MODES_CALLS_FINST_H

#include "lib/base/clock.h"
#include "lib/record/threads.h"

enum { FINST_MAX_DEFERRED = 64 };

struct finst_record {
	uint64_t calls, ticks, callees; /* `ticks` is self time; `callees` counts the calls that it made */
};

/* A call that has been entered and has not yet ended. */
struct finst_call {
	uintptr_t function, return_address;
	uintptr_t hook_pc;     /* differs between the functions that are inlined in one frame */
	uintptr_t frame;       /* the caller's sp if has_cfa, or else a guess; may have OWN_STACK */
	const uintptr_t *slot; /* holds return_address while the frame lives */
	struct finst_record *record;
	struct path path;
	uint32_t site;
	bool has_cfa;
	bool is_inherited; /* it is another thread's, and takes no time; see finst_inherit() */
};

struct finst_recorder {
	struct recorder recorder;
	struct finst_call *calls, *top, *end; /* calls[0] stands for the root */
	uint64_t last_ticks;
	uint32_t labels;               /* the labels at the root of the open calls' paths */
	uint64_t inherited_hash;       /* of the path in the other thread's tree, or 0 */
	struct finst_record discarded; /* takes the time outside any call, and of calls without a record */

	/* The calls of signal handlers that have interrupted a hook. They are counted, but not timed. */
	_Atomic uint32_t deferred_count;
	uint32_t deferred_depth;
	struct {
		uintptr_t function;
		uint32_t depth;
	} deferred[FINST_MAX_DEFERRED];
};

extern HIDDEN struct pool finst_records;
extern HIDDEN _Atomic bool finst_has_calls;
extern HIDDEN THREAD_LOCAL struct finst_recorder *finst_self; /* null in a thread without a recorder */

typedef void finst_hook(void *function, void *return_address);
finst_hook finst_hook_enter, finst_hook_exit;

/* From this call on, the hooks pass their calls on. */
void finst_find_next_hooks(void);

void finst_thread_begin(struct recorder *recorder, const struct thread_origin *origin);
void finst_thread_end(struct recorder *recorder);

/* Charges the time since the last event to the innermost call. An unordered read of the clock would overtake
 * a short function's last instructions, and give their time to its caller. */
INLINE void finst_charge(struct finst_recorder *f)
{
	uint64_t now = clock_ticks_in_order();

	if (likely(!recorder_is_paused()))
		f->top->record->ticks += clock_between(f->last_ticks, now);
	f->last_ticks = now;
}

/* For setjmp(): returns a mark that stands for the calling thread's open calls. It is 0 without -finst. */
uint64_t finst_mark(void);

/* For longjmp(), which skips the exit hooks: ends the calls that were entered since `mark`. It does nothing
 * without -finst. */
void finst_jump(uint64_t mark);

/* For an OpenMP worker: puts its calls under those of `opener` up to that thread's `mark`, which stay open
 * meanwhile. */
void finst_inherit(const struct thread *opener, uint64_t mark);

#endif
