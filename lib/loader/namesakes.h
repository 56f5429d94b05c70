/* namesakes.h - tells libc's functions, and wrappers of them, from unrelated functions with the same names. A
 * Monte Carlo code may have an accept() or a kill() with arguments and a result of any kind, which a hook
 * would spoil. Not signal-safe. */
#ifndef LIB_LOADER_NAMESAKES_H
#define LIB_LOADER_NAMESAKES_H

#include "lib/base/text.h"

#include <link.h>

/* Whether this is the path or name of one of those libraries of glibc that have hooked functions. */
bool namesakes_is_glibc(const char *path);

/* Whether the function `name` in `object` is the one that this name usually stands for, or a wrapper of it.
 */
bool namesakes_is_the_usual(const char *name, const struct link_map *object);

/* These make a list of the functions that are not, and warn of it if it is not empty. `mode` is the option
 * that misses their calls; with NULL the list goes only to the log of -d. */
void namesakes_add(struct text *list, const char *name, const struct link_map *object);
void namesakes_report(const struct text *list, const char *mode);

#endif
