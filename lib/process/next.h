/* next.h - finds the next definition of a symbol: the function that a hook stands in front of.
 *
 * A hook calls NEXT(open)(path, flags). Each use of such a macro has a slot of its own, which the linker
 * gathers in a section, and next_resolve_all() fills all the slots at the start. From then on NEXT() is one
 * load, and is signal-safe. */
#ifndef LIB_PROCESS_NEXT_H
#define LIB_PROCESS_NEXT_H

#include "lib/base/base.h"

struct next_slot {
	void *_Atomic address;
	const char *name;
};

#define NEXT_SLOT(group, name)                                                                       \
	({                                                                                           \
		static struct next_slot next_slot __attribute__((section(#group))) = { NULL, name }; \
		&next_slot;                                                                          \
	})

/* The next definition of a declared function that every glibc has. It is NULL only in the calloc() that
 * dlsym() of glibc before 2.34 calls while it looks for calloc(). */
#define NEXT(function) ((__typeof__(function) *)next_address(NEXT_SLOT(ipp_next, #function)))

/* For a function that may not be loaded at the start, such as one that an older glibc lacks. `name` is a
 * string, and the result is untyped. If it is NULL the hook is withdrawn, but it must still cope with a call:
 * a weak reference may have found it before that, or the withdrawal may be refused. */
#define NEXT_OPTIONAL_SLOT(name) NEXT_SLOT(ipp_optional, name)
#define NEXT_OPTIONAL(name) next_address(NEXT_OPTIONAL_SLOT(name))

RARE void *next_fill_slot(struct next_slot *slot);

INLINE void *next_address(struct next_slot *slot)
{
	void *address = load_relaxed(&slot->address);

	return likely(address) ? address : next_fill_slot(slot);
}

/* Called once, at the start. A hook that runs before then fills its own slot, and all those of NEXT(). */
void next_resolve_all(void);

/* Whether an optional slot has this name, and nothing defined it at the
 * start. */
bool next_is_missing(const char *name);

/* The functions below take the loader's lock and may allocate. They keep errno, and leave nothing for
 * dlerror(). */

/* dlsym() with a handle, RTLD_NEXT or RTLD_DEFAULT. */
void *next_look_up(void *scope, const char *name);

/* The definition that the code at `caller` would have bound to without this library, or NULL. Unlike
 * RTLD_NEXT, it also finds one that came with a plugin and is in no global scope. */
void *next_search(const char *name, const void *caller);

#endif
