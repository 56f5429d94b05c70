/* names.h - finds the parts of demangled names, and makes them shorter. Any text is accepted. */
#ifndef ANALYSE_BASE_NAMES_H
#define ANALYSE_BASE_NAMES_H

#include "analyse/base/strings.h"

/* Returns the opening bracket of the next outermost <...> or (...) at or after `from`, which points into the
 * name, and stores its closing bracket. Returns NULL if there is none, or if it is never closed. The brackets
 * of operators, "(anonymous namespace)", "<spontaneous>" and Python's ".<lambda>" enclose no list. */
const char *name_next_list(const char *name, const char *from, const char **close);

/* Returns the name, interned, as text_printable() spells it, in at most `width` characters; 0 is no limit. It
 * gives up, in this order: Python's "<locals>" and inner template arguments, the return type, outer
 * arguments, parameters, scopes and its end. Except for the return type, "..." stands where something is
 * missing. A path loses its middle instead. */
const char *name_shorten(const char *name, size_t width, struct strings *strings);

/* Returns, interned, what all instances of a template share: "int ns::f<int>(int)" gives "ns::f<>". NULL if
 * it is no instance.
 */
const char *name_fold_templates(const char *name, struct strings *strings);

#endif
