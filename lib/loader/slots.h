/* slots.h - what it takes to change the words that the loader has filled in a loaded object: finding the
 * objects that are new, and lifting the protection of their pages. Not signal-safe. */
#ifndef LIB_LOADER_SLOTS_H
#define LIB_LOADER_SLOTS_H

#include "lib/loader/dynamic.h"

/* Read-only pages of an object, which are writable until slots_close(). */
struct slots_pages {
	uintptr_t start, size;
	int protection;
	bool is_writable;
};

struct slots_object {
	struct image image;
	const char *name; /* for messages */
	struct slots_pages relro, other;
	int error; /* minus the error number if slots_make_writable() was refused */
};

struct slots_object slots_open(const struct dl_phdr_info *info);
bool slots_make_writable(struct slots_object *object, uintptr_t address);
void slots_close(const struct slots_object *object);

/* Whether a slot for the PLT may not be bound yet. It then leads back into the object's own PLT, and the
 * loader would fill it at the first call. */
bool slots_may_be_unbound(const struct slots_object *object, const struct import *import, uintptr_t target);

/* When objects are visited: at the start, from the _init() of an object that has just been relocated, or at
 * any other time, when their code may have run. */
enum slots_occasion { SLOTS_AT_START, SLOTS_IN_GMON_START, SLOTS_AFTERWARDS };

typedef void slots_visitor(struct slots_object *object, enum slots_occasion occasion);

/* Must come before this thread's visits with SLOTS_IN_GMON_START, so that they can tell at no cost when
 * nothing is new, as for most objects. Returns the loader's count of unloads. */
unsigned long long slots_enter_gmon_start(void);

/* Visits the host's objects that may have been loaded since the last call with this `loads_seen`, which
 * starts as 0. An object may be visited again. The visitor runs under the lock of dl_iterate_phdr(), which
 * keeps objects mapped and other visitors out. Returns false if an object had to be left for later, since
 * another thread is still loading it. With a null `visit`, the objects only count as seen. errno is kept. */
bool slots_visit_new(unsigned long long *loads_seen, enum slots_occasion occasion, slots_visitor *visit);

/* Whether an object that is visited on this occasion may already have run some code. */
bool slots_is_late(const struct slots_object *object, enum slots_occasion occasion);

#endif
