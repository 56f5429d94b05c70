/* rule.h - how to get from a frame to its caller, as libunwind answered once for one address. */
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

enum { EXPR_BASE_CFA = 0xff }; /* the caller's sp, which DWARF calls the canonical frame address */

/* Where one of the caller's values is. The base is a register of the callee, or the CFA. */
struct rule_expr {
	uint8_t kind, base;
	uint16_t alignment;
	int32_t offset, after;
};

enum rule_kind {
	RULE_NONE,       /* the tables say nothing usable */
	RULE_NO_OBJECT,  /* the address is in no object */
	RULE_END,        /* a thread's entry point */
	RULE_SIGNAL,     /* the kernel's trampoline; the interrupted registers are on the stack */
	RULE_START_FILE, /* see start_files.h; only `preserved` is valid */
	RULE_FRAME,
};

enum { RULE_PRESERVED = __builtin_popcount(ARCH_PRESERVED) };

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

/* Nearly every rule also fits in 32 bits, and the walk's inner loop reads only those. */
enum {
	QUICK = 1,            /* the fields below are valid */
	QUICK_OWN = 2,        /* the address is in this library; set with or without QUICK */
	QUICK_FROM_FP = 4,    /* the CFA counts from fp, not sp */
	QUICK_SAVES_FP = 8,   /* the caller's fp is in the lowest slot */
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
