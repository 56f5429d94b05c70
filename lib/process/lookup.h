/* lookup.h - finds a symbol among the objects that were loaded with the program, in the loader's order.
 *
 * dlsym() cannot serve. It allocates, takes the loader's lock and resets dlerror(). Before glibc 2.36 its
 * RTLD_NEXT also finds the oldest version of a symbol, such as the posix_spawn() that hands a bad executable
 * to the shell. These functions read the hash tables themselves and find the default version. They are
 * signal-safe, and work before the start, when even libc's strcmp() may lead to a sanitizer that is not
 * ready.
 */
#ifndef LIB_PROCESS_LOOKUP_H
#define LIB_PROCESS_LOOKUP_H

#include "lib/base/image.h"

/* The symbol that marks an object as one of ipp's; see lib/exported/table.c. */
#define LOOKUP_OWN_MARK "ipp_exports"

/* All members are zero if there is no definition. */
struct definition {
	void *address; /* null for a thread-local variable */
	const struct link_map *object;
	bool is_function;
};

/* Notes which objects were loaded with the program. Until then, all that are loaded count as such. */
void lookup_start(void);

/* The object after `object` among those, or NULL. With NULL it returns the executable. */
const struct link_map *lookup_object_after(const struct link_map *object);

/* What a symbol of an object with this bias stands for. It may run the resolver of an indirect function. */
void *lookup_address(uintptr_t bias, const ElfW(Sym) * symbol);

/* Looks in one object. Only its l_addr and l_ld are read. */
struct definition lookup_in(const struct link_map *object, const char *name);

/* Makes an object for lookup_in(). It has no name. */
struct link_map lookup_object_of(const struct image *image);

/* The first definition in the objects after `object`. */
struct definition lookup_after(const struct link_map *object, const char *name);

/* The definition that the loader binds to. */
struct definition lookup_first(const char *name);

/* The same as lookup_after(), but it passes over ipp's own objects. */
struct definition lookup_past(const struct link_map *object, const char *name);

/* The definition that the first of ipp's objects stands in front of. */
struct definition lookup_next(const char *name);

const struct link_map *lookup_libc(void);

#endif
