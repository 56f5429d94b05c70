/* inlined_names.h - names the functions that DWARF shows as inlined.
 * gcc gives lambdas and local functions no linkage name, and their bare names, such as "operator()", are
 * shared by many functions. So a fuller name is taken from a symbol, or built from the enclosing scopes. */
#ifndef ANALYSE_SYMBOLS_INLINED_NAMES_H
#define ANALYSE_SYMBOLS_INLINED_NAMES_H

#include "analyse/symbols/die_scopes.h"
#include "analyse/symbols/symbol_table.h"

struct inlined_name {
	const void *origin; /* the address of the DIE that all instances of the function refer to */
	const char *name;
};

/* A cache for one DWARF file. It starts as zeroes apart from `symbols`. */
struct inlined_names {
	const struct symbol_table *symbols;
	TABLE(struct inlined_name) known;
	struct die_scopes scopes;
};

/* Frees all that the cache holds, and leaves it ready for use. */
void inlined_names_clear(struct inlined_names *names);

/* Call this for each DW_TAG_subprogram. If that is the out-of-line copy of a function without a linkage name,
 * its symbol will name the inlined copies too. */
void inlined_names_learn(struct inlined_names *names, Dwarf_Die *subprogram);

/* Returns the interned name of a DW_TAG_inlined_subroutine, never NULL. That is its linkage name, or else the
 * symbol of its out-of-line copy, or else its bare name qualified by its scopes. */
const char *inlined_names_find(struct inlined_names *names, Dwarf_Die *call);

#endif
