/* count_names.h - matches symbols against the patterns of --count. It has a small demangler of its own, since
 * the usual ones may allocate. Signal-safe. */
#ifndef LIB_MODES_CALLS_COUNT_NAMES_H
#define LIB_MODES_CALLS_COUNT_NAMES_H

#include "lib/base/text.h"

/* Adds a C++ function's name to `text`, with its scopes and without parameters or template arguments. Returns
 * false for any other symbol, and for a function that has no such name: a lambda, a conversion operator or a
 * member of a local class. */
bool count_qualified_name(const char *symbol, struct text *text);

/* Returns a bit for each pattern that matches `symbol`. A C++ function is matched by its qualified name,
 * unless the pattern begins with _Z. The loader's functions match only a pattern that begins with _dl_. */
uint32_t count_match(const char *const *patterns, unsigned count, const char *symbol);

#endif
