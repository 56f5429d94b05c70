/* find_object.h - asks the loader, without its lock, which object holds an address.
 * glibc answers that from 2.35 on. Before, its list of objects is read while it may be changing; that finds
 * only objects in the program's own namespace, and finds them before they are relocated. */
#ifndef LIB_LOADER_FIND_OBJECT_H
#define LIB_LOADER_FIND_OBJECT_H

#include "lib/base/base.h"

#include <link.h>

struct found_object {
	uintptr_t start; /* of its ELF header */
	const struct link_map *link_map;
};

void find_object_start(void);

/* Whether glibc itself answers. */
bool find_object_is_exact(void);

/* Signal-safe. `is_guarded`: the caller is inside fault_guard_run(). */
bool find_object(uintptr_t address, bool is_guarded, struct found_object *found);

#endif
