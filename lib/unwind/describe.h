/* describe.h - finds the rule and the name of an address in a loaded object. The caller holds the sites lock.
 * Signal-safe. */
#ifndef LIB_UNWIND_DESCRIBE_H
#define LIB_UNWIND_DESCRIBE_H

#include "lib/loader/objects.h"
#include "lib/private/rule.h"

struct description {
	struct rule rule;
	const char *name; /* in the host's memory, or NULL */
	/* Where the named function starts, or else the address's range: what its entry in the unwind tables
	 * covers, or the gap between two entries. */
	uintptr_t start;
};

struct description describe_in_object(struct object *object, uintptr_t address);

#endif
