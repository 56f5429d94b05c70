/* omp_outlined.h - names clang's OpenMP regions after the functions that contain them. clang moves the body
 * of each region into a function of its own, and before release 17 it calls all of those ".omp_outlined." or
 * ".omp_task_entry.", with a number. */
#ifndef ANALYSE_SYMBOLS_OMP_OUTLINED_H
#define ANALYSE_SYMBOLS_OMP_OUTLINED_H

#include "analyse/symbols/symbol_table.h"

/* Renames such a symbol to "f.omp_outlined", as later releases call it, if f is the only function whose code
 * refers to it. This works only for x86-64. The binary may be closed. */
void omp_outlined_rename(struct symbol_table *table, const struct binary *binary);

#endif
