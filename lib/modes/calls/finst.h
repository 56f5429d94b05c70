/* finst.h - lets -finst follow longjmp(), which skips the exits of the functions that it leaves.
 * Both are for the calling thread, are signal-safe, and do nothing without -finst. */
#ifndef LIB_MODES_CALLS_FINST_H
#define LIB_MODES_CALLS_FINST_H

#include "lib/base/clock.h"
#include "lib/record/threads.h"

enum { FINST_MAX_DEFERRED = 64 };

struct finst_record {
	uint64_t calls, ticks, callees;
};

struct finst_call {
	uintptr_t function, return_address;
	uintptr_t hook_pc;     /* differs between the functions that are inlined in one frame */
	uintptr_t frame;       /* the caller's sp if is_placed, or else a guess; maybe with OWN_STACK */
	const uintptr_t *slot; /* holds return_address while the frame lives */
	struct finst_record *record;
	struct path path;
	uint32_t site;
	bool has_cfa;
};

struct finst_recorder {
	struct recorder recorder;
	struct finst_call *calls, *top, *end; /* calls[0] stands for the root */
	uint64_t last_ticks;
	uint32_t labels; /* under which the calls' paths are */
	struct finst_record discarded;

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
extern HIDDEN THREAD_LOCAL struct finst_recorder *finst_self;

typedef void finst_hook(void *function, void *return_address);
EXPORT finst_hook __cyg_profile_func_enter, __cyg_profile_func_exit;

void finst_thread_begin(struct recorder *recorder, const struct thread_origin *origin);
void finst_thread_end(struct recorder *recorder);

/* A plain read of the clock would overtake a short function's last instructions, and give them to its caller.
 */
INLINE void finst_charge(struct finst_recorder *f)
{
	uint64_t now = clock_ticks_in_order();

	if (likely(!recorder_is_paused()))
		f->top->record->ticks += clock_between(f->last_ticks, now);
	f->last_ticks = now;
}

/* At setjmp(): stands for the functions that are open. */
uint64_t finst_mark(void);

/* At longjmp(): ends those that were opened since. */
void finst_jump(uint64_t mark);

#endif
