/* arc_hooks.h - the code that counts a call on its way into a function. An arc is a pair of call site and
 * callee. Each CPU has one file, which has the hooks on the functions that a -pg build calls (mcount and its
 * kin) and the stubs for --count. Both leave every argument register and return address as it was.
 * Signal-safe. */
#ifndef LIB_MODES_CALLS_ARC_HOOKS_H
#define LIB_MODES_CALLS_ARC_HOOKS_H

#include "lib/base/arch.h"
#include "lib/base/base.h"

/* One thread's hash table of arcs, with linear probing. If a hook finds its arc, with the present
 * sites_generation, it adds to the count in a way that a signal cannot split. Otherwise it calls pg_missed()
 * or count_missed(). While recording is paused it does neither. A slot's key never changes, and no table is
 * ever unmapped. */
struct arc_table {
	const _Atomic uint32_t *labels;
	uint32_t mask; /* for a slot's offset in bytes */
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

/* Call this before any hook counts. Not signal-safe. */
void arc_hooks_start(void);

/* The calling thread's tables, which may be null, and the hooks' slow paths, in pg.c and count.c. */
extern HIDDEN THREAD_LOCAL struct arc_table *pg_table, *count_table;
void pg_missed(uintptr_t caller, uintptr_t callee);
void count_missed(uintptr_t caller, uintptr_t callee);

/* While this is false, the hooks of -pg count nothing. */
extern HIDDEN _Atomic bool pg_is_counting;

/* Stub n lies at arch_stubs + n * ARCH_STUB_BYTES. It counts a call, with an address inside itself as
 * `callee`, and then jumps to count_targets[n]. The stubs are part of the library's code, so they have unwind
 * tables. Their addresses are even, since on x86-64 an odd one in a C++ pointer to a member function would
 * stand for a virtual function. */
#define ARCH_STUBS 65536
extern HIDDEN const char arch_stubs[];
extern HIDDEN _Atomic uintptr_t count_targets[ARCH_STUBS];

#endif
