/* exports.h - the hooks that this library exports, as the loader sees them. These functions may be called
 * only at the start, before there are other threads. */
#ifndef LIB_LOADER_EXPORTS_H
#define LIB_LOADER_EXPORTS_H

#include "lib/base/image.h"

struct image exports_own_image(void);

/* Whether this library defines `name`. */
bool exports_include(const char *name);

/* Whether an object that comes before this library in the search order defines `name`, and so gets its
 * calls. */
bool exports_are_preempted(const char *name);

/* These hide hooks from every later look-up by the loader. A reference that is already bound stays bound. */
void exports_withdraw(const char *const *names, size_t count);
void exports_withdraw_if(bool (*unwanted)(const char *name));

/* See data_symbols.c. Called once, before the host's constructors. */
void data_symbols_rebind(void);

#endif
