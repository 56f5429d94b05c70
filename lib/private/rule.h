/* rule.h - the unwind rule of a code address, in its full and its quick form.
 *
 * A rule says how to get from a frame that is stopped at that address to its caller: how to compute the
 * caller's sp, and where the return address and the registers that a callee must preserve are saved. It holds
 * what the DWARF unwind tables say about that one address. derive.c asks libunwind for it once, and
 * lib/unwind/sites.c keeps it, so a stack walk never calls libunwind for an address that it has seen
 * before. */
#ifndef LIB_PRIVATE_RULE_H
#define LIB_PRIVATE_RULE_H

#include "lib/base/arch.h"
#include "lib/base/base.h"

enum rule_expr_kind {
	EXPR_UNKNOWN,
	EXPR_VALUE,        /* base + offset */
	EXPR_LOAD,         /* *(base + offset) + after */
	EXPR_ALIGNED_LOAD, /* *(((base + offset) & -alignment) + after), from Intel's compilers */
};

/* As a base, this stands for the caller's sp, which DWARF calls the canonical frame address (CFA). */
enum { EXPR_BASE_CFA = 0xff };

/* An expression that gives one of the caller's registers. `base` is the number of one of the callee's
 * registers, or EXPR_BASE_CFA. */
struct rule_expr {
	uint8_t kind, base;
	uint16_t alignment;
	int32_t offset, after;
};

/* The kinds before RULE_END are those of code without tables. */
enum rule_kind {
	RULE_NONE,       /* the unwind tables say nothing usable */
	RULE_OBSCURE,    /* nor does the code; see lib/unwind/code_reader.h */
	RULE_READ,       /* like RULE_FRAME, but read from the code, and so a guess */
	RULE_SWITCHED,   /* by its code, the function has left its caller's stack, and so begins another */
	RULE_END,        /* a thread's entry point, which has no caller */
	RULE_SIGNAL,     /* the signal trampoline; the interrupted registers are on the stack */
	RULE_START_FILE, /* see lib/unwind/start_files.h; only `preserved` is valid */
	RULE_FRAME,      /* an ordinary function; the expressions say how to step */
};

enum { RULE_PRESERVED = __builtin_popcount(ARCH_PRESERVED) };

/* `kind` is an enum rule_kind. `cfa` gives the caller's sp and `pc` the return address. `preserved` is
 * indexed by rule_index(). */
struct rule {
	uint32_t kind;
	struct rule_expr cfa, pc, preserved[RULE_PRESERVED];
};

INLINE bool rule_preserves(unsigned reg)
{
	return ARCH_PRESERVED >> reg & 1;
}

INLINE unsigned rule_index(unsigned preserved_register)
{
	return (unsigned)__builtin_popcount(ARCH_PRESERVED & ((1U << preserved_register) - 1));
}

/* The rule for code that has changed neither sp nor any register that it must preserve, apart from pushing
 * `bytes` below its return address. */
INLINE struct rule rule_of_leaf(enum rule_kind kind, int32_t bytes)
{
	const int32_t word = sizeof(uintptr_t);
	struct rule rule = { .kind = kind,
			     .cfa = { EXPR_VALUE, ARCH_SP, .offset = bytes + (ARCH_CALL_PUSHES ? word : 0) },
			     .pc = ARCH_CALL_PUSHES
					   ? (struct rule_expr){ EXPR_LOAD, EXPR_BASE_CFA, .offset = -word }
					   : (struct rule_expr){ EXPR_VALUE, .base = ARCH_RETURN_COLUMN } };

	for (unsigned reg = 0; reg < ARCH_REGISTERS; reg++)
		if (rule_preserves(reg))
			rule.preserved[rule_index(reg)] =
				(struct rule_expr){ EXPR_VALUE, .base = (uint8_t)reg };
	return rule;
}

/* A quick rule is a rule packed into 32 bits, and is all that the walk's inner loop reads. Nearly every rule
 * has one. It can say that the CFA is sp or fp plus a constant, that the return address is saved at a fixed
 * distance below the CFA, and that the caller's fp is either unchanged or saved in the frame. */
enum {
	QUICK = 1,            /* there is a quick rule: the fields below are valid */
	QUICK_OWN = 2,        /* the address is in this library; set with or without QUICK */
	QUICK_FROM_FP = 4,    /* the CFA counts from fp, not sp */
	QUICK_BY_CHAIN = 4,   /* without QUICK: this walk has followed the frame pointer, and not the rule */
	QUICK_SAVES_FP = 8,   /* the caller's fp is in the lowest slot, and not still in fp */
	QUICK_SLOT_SHIFT = 4, /* words from the lowest slot that is read up to the CFA */
	QUICK_SLOT_MAX = (1 << ARCH_QUICK_SLOT_BITS) - 1,
	QUICK_CFA_SHIFT = QUICK_SLOT_SHIFT + ARCH_QUICK_SLOT_BITS, /* words from the base up to the CFA */
};

INLINE uintptr_t quick_slot_bytes(uint32_t quick)
{
	return (quick >> QUICK_SLOT_SHIFT & QUICK_SLOT_MAX) * sizeof(uintptr_t);
}

/* How far below the CFA the return address lies. */
INLINE uintptr_t quick_return_bytes(uint32_t quick)
{
	return ARCH_CALL_PUSHES ? sizeof(uintptr_t)
				: quick_slot_bytes(quick) - (quick & QUICK_SAVES_FP ? sizeof(uintptr_t) : 0);
}

INLINE uintptr_t quick_cfa(uint32_t quick, struct position at)
{
	return (quick & QUICK_FROM_FP ? at.fp : at.sp) + (quick >> QUICK_CFA_SHIFT) * sizeof(uintptr_t);
}

#endif
