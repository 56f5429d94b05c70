/* inlined.h - names the functions that DWARF says were inlined.
 * gcc gives no linkage name to lambdas and local functions, and their bare names, such as "operator()", are
 * shared by many. */
#ifndef ANALYSE_SYMBOLS_INLINED_NAMES_H
#define ANALYSE_SYMBOLS_INLINED_NAMES_H

#include <elfutils/libdw.h>

#include "analyse/symbols/symbol_table.h"

struct inlined_name {
	const void *origin; /* the entry that all instances of the function refer to */
	const char *name;
};

/* Starts as all zeroes but for the symbols, and serves one DWARF file. */
struct inlined_names {
	const struct symbol_table *symbols;
	TABLE(struct inlined_name) known;
};

/* Learns from a DW_TAG_subprogram: if it is a function's copy out of line, its symbol names the inlined ones.
 */
void inlined_names_learn(struct inlined_names *names, Dwarf_Die *subprogram);

/* The interned name of a DW_TAG_inlined_subroutine: its linkage name, that symbol, or its name in its scopes.
 */
const char *inlined_names_find(struct inlined_names *names, Dwarf_Die *call);

void inlined_names_free(struct inlined_names *names);

#endif
