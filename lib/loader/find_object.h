/* find_object.h - asks the loader, without its lock, which object holds an address.
 * glibc answers that from 2.35 on. Before, its list of objects is read while it may be changing; that finds
 * only objects in the program's own namespace, and finds them before they are relocated. */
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

/* Whether glibc itself answers. */
bool find_object_is_exact(void);

/* Signal-safe. `is_guarded`: the caller is inside fault_guard_run(). */
bool find_object(uintptr_t address, bool is_guarded, struct found_object *found);

#endif
