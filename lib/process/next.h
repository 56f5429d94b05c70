/* next.h - the next definition of a symbol: the function that a hook stands in front of.
 *
 * A hook calls NEXT(open)(path, flags). Each use of such a macro has a slot of its own, which the linker
 * gathers in a section, and next_resolve_all() fills all the slots before any hook is enabled. So NEXT() is
 * one load, and is signal-safe. */
#ifndef LIB_PROCESS_NEXT_H
#define LIB_PROCESS_NEXT_H

#include "lib/base/base.h"

#include <link.h>

struct next_slot {
	void *address;
	const char *name;
};

/* `name` is a string, and the result is untyped. It is NULL if nothing that was loaded with the program
 * defines such a function, and a hook of that name is then not enabled. */
#define NEXT_NAMED(name)                                                                                 \
	({                                                                                               \
		static struct next_slot next_slot __attribute__((section("ipp_next"))) = { NULL, name }; \
		__asm__("" : "+m"(next_slot.address)); /* the compiler sees no store to it */            \
		next_slot.address;                                                                       \
	})

/* For a function that a header declares. */
#define NEXT(function) ((__typeof__(function) *)NEXT_NAMED(#function))

/* Called once, at the start. It passes over the definitions that `is_usual` refuses, since the library also
 * calls these functions for itself; see loader/namesakes.h. */
void next_resolve_all(bool (*is_usual)(const char *name, const struct link_map *object));

#endif
