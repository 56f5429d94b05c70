/* symbols.h - names from a loaded object's dynamic symbol table. dladdr() would take the loader's lock.
 * Signal-safe. */
#ifndef LIB_CORE_SYMBOLS_H
#define LIB_CORE_SYMBOLS_H

#include "lib/core/objects.h"

/* Returns the name of the function that covers `address` and sets *start, or returns NULL.
 * The name lies in the object. The first call builds object->symbols; calls are serialised. */
const char *symbols_find(struct object *object, uintptr_t address, uintptr_t *start);

void symbols_free(struct symbols *symbols);

/* A word that the loader fills with the address of a named symbol. All of it lies in the object. */
struct import {
	const char *name;
	const ElfW(Sym) * symbol;
	ElfW(Rela) * relocation;
	bool is_for_plt, is_data; /* if none of the three, it is one of the other slots of the GOT */
	bool is_copy;             /* not a word, but the executable's copy of a library's variable */
};

void symbols_visit_imports(const struct image *image, bool with_plt,
			   void (*visit)(const struct import *, void *), void *argument);

struct image symbols_own_image(void);

/* Whether this library defines `name`. */
bool symbols_are_exported(const char *name);

/* Whether an object before this library defines `name`, and so gets its calls. Not signal-safe. */
bool symbols_are_preempted(const char *name);

/* Hides the exported symbols of this library that `unwanted` picks from every later look-up.
 * Only at the start, before there are other threads. */
bool symbols_withdraw(bool (*unwanted)(const char *name));

#endif
