/* old_demangler.h - guards the C++ demangler of binutils before 2.34. Before it prints anything, that
 * demangler follows every back-reference of a symbol, and sizes arrays on the stack by what it has met. A
 * symbol of 300 bytes can keep it busy for hours, or overflow the stack. */
#ifndef ANALYSE_BASE_OLD_DEMANGLER_H
#define ANALYSE_BASE_OLD_DEMANGLER_H

#include <stdbool.h>

/* True if cplus_demangle_v3_callback() with these flags starts to print in milliseconds, and with at most 4
 * MiB of arrays. Only for those releases, since later ones have more kinds of components. */
bool old_demangler_can_take(const char *symbol, int flags);

#endif
