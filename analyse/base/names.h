/* names.h - makes demangled names shorter. Any text is accepted, and results are interned. */
#ifndef ANALYSE_BASE_NAMES_H
#define ANALYSE_BASE_NAMES_H

#include "analyse/base/strings.h"

/* Returns the name as text_printable() spells it, in at most `width` characters; 0 is no limit. It gives up,
 * in this order: inner template arguments, the return type, outer arguments, parameters, scopes and its end.
 * Except for the return type, "..." stands where something is missing. */
const char *name_shorten(const char *name, size_t width, struct strings *strings);

/* What all instances of a template share: "int ns::f<int>(int)" gives "ns::f<>". NULL if it is no instance.
 */
const char *name_fold_templates(const char *name, struct strings *strings);

#endif
