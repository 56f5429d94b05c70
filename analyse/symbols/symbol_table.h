/* symbol_table.h - the functions of one object, sorted by address. The table points to names inside the
 * binaries that it was loaded from, so they must stay open while it is used. */
#ifndef ANALYSE_SYMBOLS_SYMBOL_TABLE_H
#define ANALYSE_SYMBOLS_SYMBOL_TABLE_H

#include "analyse/base/array.h"
#include "analyse/base/strings.h"
#include "analyse/symbols/binary.h"

struct symbol {
	uint64_t start, end; /* ELF addresses; `end` is one past the last byte */
	uint64_t max_end;    /* of this symbol and all before it; a backward search can stop there */
	const char *name;    /* may end in @VERSION */
	const char *unit;    /* the base name of a local symbol's source file, or NULL */
	bool is_local, is_weak;
	bool is_resolver; /* an IFUNC: its code only chooses the implementation */
	bool is_stub;     /* an entry of the PLT */
};

struct symbol_table {
	ARRAY(struct symbol) symbols;
	struct strings *strings;
};

/* Symbols as libbfd has read them. */
struct raw_symbols {
	asymbol **items;
	long count;
};

/* Fills the table, for symbol_table_free(), with the symbols and PLT stubs of a binary and the symbols of its
 * debug file. Either may be closed. What libbfd cannot read is left out. */
void symbol_table_load(struct symbol_table *table, const struct binary *binary, const struct binary *debug,
		       struct strings *strings);
void symbol_table_free(struct symbol_table *table);

/* Adds the file's PLT stubs to a sorted table, and sorts it again. */
void plt_stubs_add(struct symbol_table *table, bfd *file, struct raw_symbols all, struct raw_symbols dynamic);

/* Sorts the symbols, drops repeated ones, and sets their max_end. Whoever adds symbols must call this before
 * a search. */
void symbol_table_sort(struct symbol_table *table);

/* Returns the symbol that covers the address, or NULL. Among aliases it prefers the name that a programmer
 * would write: global, with few leading underscores, and short. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/* Returns another symbol at the same address that seems to be a different function, folded into this one
 * because their code is identical. Returns NULL if there is none. `symbol` comes from symbol_table_find(). */
const struct symbol *symbol_table_folded_alias(const struct symbol_table *table, const struct symbol *symbol);

/* Returns the interned name, without any @VERSION. */
const char *symbol_name(const struct symbol_table *table, const struct symbol *symbol);

/* True if a symbol with this interned name starts at the address. */
bool symbol_table_has(const struct symbol_table *table, uint64_t start, const char *name);

/* Renames the table's local symbols: "init" in a.c becomes "init [a.c]" if another source file has an "init"
 * too. A compiler numbers nested functions, as in "step.0". That number can change with any edit, so it is
 * kept only if the file has two functions of that name. A clone keeps its suffix, such as ".part.0". */
void duplicate_symbols_rename(struct symbol_table *table);

/* Renames the symbol of each OpenMP region that clang has outlined to "f.omp_outlined", as clang 17 and later
 * call it, if f is the only function whose code refers to it. This works only for x86-64. The binary may be
 * closed. */
void omp_outlined_rename(struct symbol_table *table, const struct binary *binary);

#endif
