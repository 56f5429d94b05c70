/* step.h - the slow step from a frame to its caller, by the full unwind rule. The walk takes it where there
 * is no quick rule, as for signal frames, DWARF expressions and frames based on other registers, and where
 * the stack's extent is unknown, so that each page must be probed. Only lib/unwind uses this. */
#ifndef LIB_UNWIND_STEP_H
#define LIB_UNWIND_STEP_H

#include "lib/unwind/walk.h"

/* The state of one walk. The innermost frame's registers are in `context` or in `registers`. If both are
 * null, only its pc, sp and fp are known. */
struct stepper {
	struct walk *walk;
	const ucontext_t *context;
	const uintptr_t *registers;
	uintptr_t tried_low, tried_high; /* pages that this walk has found readable */
	unsigned downward_steps;         /* steps that did not raise sp; limited, against loops */
	size_t sure_frames;              /* up to the first from which a step was guessed, or 0 if none was */
	unsigned unsure_frames;          /* see WALK_UNSURE_FRAMES */
	bool wants_registers;            /* a rule needs a register that the hook did not pass */
	bool is_blocked;                 /* the stack is that of another, blocked thread */
	/* If not null, this copy is all that can be read. It begins at the innermost frame's sp. */
	const char *copy;
	size_t copy_bytes;
};

enum step {
	STEP_ON,     /* the caller has been found */
	STEP_ENTRY,  /* the frame is the thread's entry point */
	STEP_ZERO,   /* a return address of 0, or another sign of the end of a runtime's own stack */
	STEP_FAILED, /* there is no rule, a word could not be read, or the result is impossible */
};

/* No stack lies higher, and adding a frame's size to this cannot wrap. */
#define STEP_MAX_SP (UINTPTR_MAX / 2)

/* Finds the caller of walk->fresh[index]. */
enum step step_out(struct stepper *stepper, size_t index, struct position *caller);

/* Called after a walk over `*count` fresh frames has failed. Cuts off those that are not sure, and returns
 * STEP_ZERO if the rest is the whole stack of a fiber, or else STEP_FAILED. */
enum step step_salvage(const struct stepper *stepper, size_t *count);

/* The address up to which this walk can read from `sp` on without probing pages. */
uintptr_t step_limit(const struct stepper *stepper, uintptr_t sp);

enum { STEP_MAX_SLOTS = 3 };

/* What a step depends on: the stack words that it reads, and a bit mask of the callee's registers. */
struct step_inputs {
	const uintptr_t *slots[STEP_MAX_SLOTS];
	unsigned slot_count;
	uint32_t registers;
};

/* Finds the inputs of a step that has been taken from fresh[index] to a caller whose sp is `cfa`. `wanted` is
 * a mask of the caller's registers on which later steps depend. Returns false if checks cannot confirm the
 * step. */
bool step_inputs(struct stepper *stepper, size_t index, uintptr_t cfa, uint32_t wanted,
		 struct step_inputs *inputs);

/* Guesses the fp of a blocked thread's frame whose rule needs one; see infer_fp.c. Returns 0 if it cannot.
 * The stack is readable up to `limit`. */
uintptr_t infer_fp(const struct fresh_frame *frame, uintptr_t limit);

#endif
