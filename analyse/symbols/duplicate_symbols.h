/* duplicate_symbols.h - tells apart the local functions of one binary that have one name. */
#ifndef ANALYSE_SYMBOLS_DUPLICATE_SYMBOLS_H
#define ANALYSE_SYMBOLS_DUPLICATE_SYMBOLS_H

#include "analyse/symbols/symbol_table.h"

/* Renames the table's local symbols: "init" in a.c becomes "init [a.c]" if another file has an "init" too.
 * The number that a compiler gives a nested function, as in "step.0", changes with every edit, so it is kept
 * only where the file has two. A clone keeps its suffix. */
void duplicate_symbols_rename(struct symbol_table *table);

#endif
