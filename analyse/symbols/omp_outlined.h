/* outlined.h - finds the functions that clang's OpenMP regions were cut out of. Before release 17 it calls
 * them all .omp_outlined. and the like. */
#ifndef ANALYSE_SYMBOLS_OMP_OUTLINED_H
#define ANALYSE_SYMBOLS_OMP_OUTLINED_H

#include "analyse/symbols/symbol_table.h"

/* Renames each such symbol f.omp_outlined, as later releases do, if the code of f alone refers to it. It
 * knows x86-64 only. The binary may be closed. */
void outlined_name(struct symbol_table *table, const struct binary *binary);

#endif
