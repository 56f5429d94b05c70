/* signature.h - makes a region's name from a C++ function's signature, as gcc and clang spell it.
 * Signal-safe. */
#ifndef LIB_MODES_REGIONS_SIGNATURE_H
#define LIB_MODES_REGIONS_SIGNATURE_H

#include "lib/base/text.h"

/* `function` is the plain name, as __func__ has it. If that is null, or `signature` is none, it is added
 * whole. */
void signature_add_name(struct text *text, const char *signature, const char *function, unsigned line);

#endif
