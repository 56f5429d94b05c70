/* arc_hooks.h - the part of arch.h that counts calls on their way into a function.
 * The code for each CPU exports what -pg calls (mcount and its kin), and has the stubs for --count. Both
 * leave every argument register and return address as it was. Signal-safe. */
#ifndef LIB_MODES_CALLS_ARC_HOOKS_H
#define LIB_MODES_CALLS_ARC_HOOKS_H

#include "lib/base/arch.h"
#include "lib/base/base.h"

/* One thread's calls, with linear probing. A hook that finds its arc, of the present sites_generation, adds
 * to the count in a way that a signal cannot split. Otherwise it calls pg_missed() or count_missed(). While
 * recording is paused it does neither. Keys never change, and no table is ever unmapped. */
struct arc_table {
	const _Atomic uint32_t *labels;
	uint32_t mask; /* of the offset in bytes */
	uint32_t used;
	_Alignas(32) struct arc_slot {
		uintptr_t caller, callee; /* the return addresses of the function and of the hook */
		uint32_t labels, generation;
		_Atomic uint64_t *count; /* null in an empty slot */
	} slots[];
};

enum { ARC_SPREAD = 0x10001 };

INLINE uint32_t arc_offset(const struct arc_table *table, const struct arc_slot *key)
{
	return (uint32_t)((key->callee * ARC_SPREAD + key->caller + key->labels) * GOLDEN_RATIO >> 32) &
	       table->mask;
}

/* Once, before any hook counts. Not signal-safe. */
void arc_hooks_start(void);

/* The profilers define these. A table may be null. */
extern HIDDEN THREAD_LOCAL struct arc_table *pg_table, *count_table;
void pg_missed(uintptr_t caller, uintptr_t callee);
void count_missed(uintptr_t caller, uintptr_t callee);

/* While pg_is_counting is false, the hooks named in ARCH_MCOUNT_NAMES jump to these, unless they are null. */
extern HIDDEN _Atomic bool pg_is_counting;
extern HIDDEN void *pg_forward[ARCH_MCOUNT_HOOKS];

/* Stub n, at arch_stubs + n * ARCH_STUB_BYTES, counts a call with a `callee` inside itself, and then jumps to
 * count_targets[n]. They are part of the library, so they have unwind tables. Their addresses are even: an
 * odd one in a C++ pointer to a member function would stand for a virtual function. */
#define ARCH_STUBS 65536
extern HIDDEN const char arch_stubs[];
extern HIDDEN _Atomic uintptr_t count_targets[ARCH_STUBS];

#endif
