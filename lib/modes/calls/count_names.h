/* count_names.h - the names that the patterns of --count see. The demanglers may allocate. Signal-safe. */
#ifndef LIB_MODES_CALLS_COUNT_NAMES_H
#define LIB_MODES_CALLS_COUNT_NAMES_H

#include "lib/base/text.h"

/* Adds a C++ function's name with its scopes, and without parameters or template arguments. Returns false for
 * any other symbol, and for what has no such name: a lambda, a conversion, a member of a local class. */
bool count_qualified_name(const char *symbol, struct text *text);

/* A bit for each pattern that matches. Only one that begins with _Z sees a C++ function's mangled name,
 * and only one that begins with _dl_ sees the loader's functions. */
uint32_t count_match(const char *const *patterns, unsigned count, const char *symbol);

#endif
