/* find_object.h - asks the loader, without its lock, which object holds an address.
 * glibc answers that from 2.35 on. Before, its list of objects is read while it may be changing; that finds
 * only objects in the program's own namespace, and finds them before they are relocated. */
#ifndef LIB_LOADER_FIND_OBJECT_H
#define LIB_LOADER_FIND_OBJECT_H

#include "lib/base/base.h"

#include <link.h>

struct loaded {
	uintptr_t start; /* of its ELF header */
	const struct link_map *link_map;
};

void loaded_start(void);

/* Whether glibc itself answers. */
bool loaded_is_exact(void);

/* Signal-safe. `is_guarded`: the caller is inside guard_run(). */
bool loaded_find(uintptr_t address, bool is_guarded, struct loaded *found);

#endif
