/* symbol_table.h - the functions of one object, sorted by address. Names live as long as the table and its
 * binaries.
 */
#ifndef ANALYSE_SYMBOLS_SYMBOL_TABLE_H
#define ANALYSE_SYMBOLS_SYMBOL_TABLE_H

#include "analyse/base/array.h"
#include "analyse/base/strings.h"
#include "analyse/symbols/binary.h"

struct symbol {
	uint64_t start, end;
	uint64_t reach;   /* the highest end of this symbol and those before it */
	const char *name; /* may end in @VERSION */
	const char *unit; /* the source file of a local one, or NULL */
	bool is_local, is_weak, is_resolver, is_stub;
};

struct symbol_table {
	ARRAY(struct symbol) symbols;
	struct strings *strings;
};

/* Reads the symbols and PLT stubs of a binary and of its debug file. Either may be closed. */
void symbol_table_load(struct symbol_table *table, const struct binary *binary, const struct binary *debug,
		       struct strings *strings);
void symbol_table_free(struct symbol_table *table);

/* Returns the symbol that covers the address, or NULL. Of aliases, it is the one people would write. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/* Returns an alias of the symbol that seems to be another function, whose equal code was folded; or NULL. */
const struct symbol *symbol_table_stranger(const struct symbol_table *table, const struct symbol *symbol);

/* The interned name, without a version. */
const char *symbol_name(const struct symbol_table *table, const struct symbol *symbol);

/* Whether a symbol of this interned name starts at the address. */
bool symbol_table_has(const struct symbol_table *table, uint64_t start, const char *name);

#endif
