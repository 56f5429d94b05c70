/* count.h - the stubs through which --count leads calls. Calls of the first two are serialised by the caller.
 * Signal-safe. */
#ifndef LIB_MODES_CALLS_COUNT_H
#define LIB_MODES_CALLS_COUNT_H

#include "lib/modes/calls/arc_hooks.h"

enum stub_action {
	STUB_COUNTS = 1,
	STUB_BEFORE_LOAD = 2, /* its function may load an object */
	STUB_AFTER_LOAD = 4,  /* its function tends to follow one that does */
};

enum { NO_STUB = ARCH_STUBS };

/* The number of the stub that belongs to this name and this key, or NO_STUB if there are no more. A stub is
 * never given up, so an object that is loaded again at the same place gets the same ones. */
uint32_t count_stub(const char *name, uintptr_t key, unsigned actions);

INLINE uintptr_t count_stub_address(uint32_t stub)
{
	return (uintptr_t)arch_stubs + (uintptr_t)stub * ARCH_STUB_BYTES;
}

/* The stub that holds `address`, or NO_STUB. */
INLINE uint32_t count_stub_at(uintptr_t address)
{
	uintptr_t stub = (address - (uintptr_t)arch_stubs) / ARCH_STUB_BYTES;

	return stub < ARCH_STUBS ? (uint32_t)stub : NO_STUB;
}

/* Patches what is loaded, and from then on what the loader announces. Not signal-safe. */
void count_slots_start(void);

/* From the _init() of an object that has just been relocated. */
void count_slots_object_loaded(void);

/* Patches objects that came unannounced. Returns false if one is still being loaded. Not signal-safe. */
bool count_slots_catch_up(void);

/* Warns of patterns that matched nothing, and of the calls that are known to go unseen. */
void count_slots_review(void);

#endif
