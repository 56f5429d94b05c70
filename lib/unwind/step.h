/* step.h - the careful way from a frame to its caller, for what the quick form cannot say or cannot prove
 * safe: signal frames, DWARF expressions, frames based on other registers, and stacks of unknown extent.
 * Private to the walk. */
#ifndef LIB_UNWIND_STEP_H
#define LIB_UNWIND_STEP_H

#include "lib/unwind/walk.h"

/* The state of one walk. The innermost frame's registers are in `context` or `registers`, if anywhere. */
struct stepper {
	struct walk *walk;
	const ucontext_t *context;
	const uintptr_t *registers;
	uintptr_t tried_low, tried_high; /* pages that this walk has found readable */
	unsigned downward_steps;         /* steps that did not go up the stack */
	bool wants_registers;
	bool is_blocked;
	const char *copy; /* if not null, all that can be read: the stack from the innermost frame's sp */
	size_t copy_bytes;
};

enum step {
	STEP_ON,
	STEP_ENTRY,   /* the thread's entry point */
	STEP_NO_RULE, /* the address alone says that there is no way on */
	STEP_ZERO,    /* a return address of 0, with which some runtimes end a stack */
	STEP_FAILED,
};

/* No stack lies higher, and adding a frame's size to this cannot wrap. */
#define STEP_MAX_SP (UINTPTR_MAX / 2)

/* Finds the caller of walk->fresh[index]. */
enum step step_out(struct stepper *stepper, size_t index, struct position *caller);

/* How far up from `sp` this walk can read without trying. */
uintptr_t step_limit(const struct stepper *stepper, uintptr_t sp);

enum { STEP_MAX_SLOTS = 3 };

/* What a step depends on: the slots it reads, and the callee's registers as a bit mask. */
struct step_inputs {
	const uintptr_t *slots[STEP_MAX_SLOTS];
	unsigned slot_count;
	uint32_t registers;
};

/* For a step already taken, from fresh[index] to `cfa`, whose caller depends on `wanted` registers.
 * Returns false if the step cannot be confirmed that way. */
bool step_inputs(struct stepper *stepper, size_t index, uintptr_t cfa, uint32_t wanted,
		 struct step_inputs *inputs);

/* Returns the fp of a frame whose rule needs one, or 0. The stack is readable up to `limit`. */
uintptr_t infer_fp(const struct fresh_frame *frame, uintptr_t limit);

#endif
