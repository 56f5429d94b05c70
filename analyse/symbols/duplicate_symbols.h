/* duplicate_symbols.h - tells apart the local functions of one binary that share a name. */
#ifndef ANALYSE_SYMBOLS_DUPLICATE_SYMBOLS_H
#define ANALYSE_SYMBOLS_DUPLICATE_SYMBOLS_H

#include "analyse/symbols/symbol_table.h"

/* Renames the table's local symbols: "init" in a.c becomes "init [a.c]" if another source file has an "init"
 * too. A compiler numbers nested functions, as in "step.0". That number can change with any edit, so it is
 * kept only if the file has two functions of that name. A clone keeps its suffix, such as ".part.0". */
void duplicate_symbols_rename(struct symbol_table *table);

#endif
