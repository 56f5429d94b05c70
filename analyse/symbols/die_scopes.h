/* die_scopes.h - finds the scopes around a DIE. libdw's dwarf_getscopes_die() walks the unit again for each
 * DIE, which takes seconds for a unit with thousands of inlined functions. Here a unit is walked once. */
#ifndef ANALYSE_SYMBOLS_DIE_SCOPES_H
#define ANALYSE_SYMBOLS_DIE_SCOPES_H

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "analyse/base/array.h"

/* A DIE that may hold functions. Its descendants lie between it and `last`, which is one of them. */
struct die_scope {
	uint64_t address, last;
	uint32_t outer; /* an index, or NO_INDEX */
};

struct unit_scopes {
	const Dwarf_CU *unit;           /* the key */
	ARRAY(struct die_scope) scopes; /* by rising address */
};

/* It starts as all zeroes, and must not outlive the units that it was asked about. */
struct die_scopes {
	TABLE(struct unit_scopes) units;
};

/* Stores the innermost namespace, class, function or block that holds the DIE, or returns false if there is
 * none. */
bool die_scopes_outer(struct die_scopes *index, Dwarf_Die *die, Dwarf_Die *outer);
void die_scopes_free(struct die_scopes *index);

#endif
