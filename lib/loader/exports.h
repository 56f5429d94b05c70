/* exports.h - the hooks that this library exports, as the loader sees them. Only at the start, before there
 * are other threads. */
#ifndef LIB_LOADER_EXPORTS_H
#define LIB_LOADER_EXPORTS_H

#include "lib/base/image.h"

struct image exports_own_image(void);

/* Whether this library defines `name`. */
bool exports_include(const char *name);

/* Whether an object before this library defines `name`, and so gets its calls. */
bool exports_are_preempted(const char *name);

/* Both hide hooks from every later look-up. */
void exports_withdraw(const char *const *names, size_t count);
void exports_withdraw_if(bool (*unwanted)(const char *name));

/* See data_symbols.c. Called once, before the host's constructors. */
void data_symbols_rebind(void);

#endif
