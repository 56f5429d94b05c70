/* dynamic.h - reads a loaded object's dynamic section: its symbols, and what it imports. Signal-safe. */
#ifndef LIB_LOADER_DYNAMIC_H
#define LIB_LOADER_DYNAMIC_H

#include "lib/base/image.h"

/* These return the first entry with that tag, as a number or as an address in memory, or 0 if there is
 * none. */
uintptr_t dynamic_value(const struct image *image, long tag);
uintptr_t dynamic_address(const struct image *image, long tag);

struct symbol_table {
	ElfW(Sym) * entries;
	const char *names;
	size_t count, names_size;
};

/* The count is 0 if there is no table, or none that can be read whole. */
struct symbol_table dynamic_symbols(const struct image *image);

/* Whether `matches` may say so of any name that the object leaves undefined. It is quick, since those come
 * first. */
bool dynamic_needs_any(const struct image *image, bool (*matches)(const char *name, const void *),
		       const void *argument);

/* Whether other objects mean the library at `path` when they ask for `name`. */
bool dynamic_goes_by(const struct image *library, const char *path, const char *name);

/* Whether the object was linked with the library at `path`, and so keeps that loaded. */
bool dynamic_depends_on(const struct image *image, const struct image *library, const char *path);

/* The version that a symbol has or asks for. `name` is NULL if there is none. `file` is the name of the
 * library in which the linker has found it, or NULL for a version of the object's own. */
struct version {
	const char *name, *file;
};

struct version dynamic_version(const struct image *image, const struct symbol_table *table,
			       const ElfW(Sym) * symbol);

/* A word in an object that the loader fills with the address of a named symbol. All the pointers here point
 * into that object. */
struct import {
	const char *name;
	const ElfW(Sym) * symbol;
	ElfW(Rela) * relocation;
	/* Whether it is a slot for the PLT, or a pointer in the object's data. With none of these flags, it
	 * is another slot of the GOT. */
	bool is_for_plt, is_data;
	/* Whether it is the executable's copy of a library's variable, and so no single word. */
	bool is_copy;
};

void dynamic_visit_imports(const struct image *image, bool with_plt,
			   void (*visit)(const struct import *, void *), void *argument);

#endif
