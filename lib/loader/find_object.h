/* find_object.h - finds the object that holds an address, without taking the loader's lock.
 *
 * From glibc 2.35 on, _dl_find_object() does that. Before, the loader's list of objects is read while it may
 * be changing. That finds only objects in the program's own namespace, and may find one before it is
 * relocated. */
#ifndef LIB_LOADER_FIND_OBJECT_H
#define LIB_LOADER_FIND_OBJECT_H

#include "lib/base/base.h"

#include <link.h>

/* This has the layout of glibc's struct dl_find_object, which older headers lack. Only `start`, the address
 * of the ELF header, and `link_map` are sure to be set. */
struct found_object {
	uint64_t flags;
	uintptr_t start, end;
	const struct link_map *link_map;
	uint64_t reserved[12];
};

void find_object_start(void);

/* Whether glibc has _dl_find_object(). */
bool find_object_is_exact(void);

/* Returns whether an object was found. `is_guarded` says that the caller is already inside fault_guard_run().
 * Signal-safe. */
bool find_object(uintptr_t address, bool is_guarded, struct found_object *found);

#endif
