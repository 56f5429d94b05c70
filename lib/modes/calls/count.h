/* count.h - what the files of --count share. count.c gives out the stubs, and count_slots.c points the GOT
 * slots of the chosen functions at them. */
#ifndef LIB_MODES_CALLS_COUNT_H
#define LIB_MODES_CALLS_COUNT_H

#include "lib/modes/calls/arc_hooks.h"

enum stub_action {
	STUB_COUNTS = 1,
	STUB_BEFORE_LOAD = 2, /* its function, dlopen(), may load an object */
	STUB_AFTER_LOAD = 4,  /* its function often follows dlopen(), so look for new objects */
};

enum { NO_STUB = ARCH_STUBS };

/* The number of the stub for this name and this key, or NO_STUB if stubs or memory have run out. A stub is
 * never given up, so an object that is loaded again at the same address gets the same ones. The caller keeps
 * other threads out. Signal-safe. */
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

/* Patches the objects that are loaded. Not signal-safe. */
void count_slots_start(void);

/* Patches new objects. It is called through __gmon_start__, from the _init() of an object that has just been
 * relocated. It does nothing until count_slots_start() has finished. */
void count_slots_object_loaded(void);

/* Patches the objects that did not call __gmon_start__. Returns false if one of them is still being loaded.
 * Not signal-safe. */
bool count_slots_catch_up(void);

/* Warns of patterns that matched nothing, and of the calls that are known to go unseen. */
void count_slots_review(void);

#endif
