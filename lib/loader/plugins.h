/* plugins.h - finds a function that has come with a plugin, such as the C++ runtime or the MPI library of a
 * Python extension. */
#ifndef LIB_LOADER_PLUGINS_H
#define LIB_LOADER_PLUGINS_H

#include "lib/base/image.h"

/* Returns the definition that the code at `caller` would have bound to without the library, or NULL. It is
 * slow. It allocates nothing and keeps errno. It takes only the lock of dl_iterate_phdr(), which is recursive
 * and is not held while constructors run. So a signal handler may call it, unless it has interrupted the few
 * instructions that take or release that lock. */
void *plugins_look_up(const char *name, uintptr_t caller);

/* Returns the definition if exactly one loaded object has it, and otherwise NULL. Unless `user` is null, that
 * must have been linked with the object. */
void *plugins_look_up_only(const char *name, const struct image *user);

/* Returns whether a loaded object holds `address`, and if so stores its image. */
bool plugins_find_image(uintptr_t address, struct image *image);

/* The object's DT_SONAME, or "" if it has none. */
const char *plugins_soname(const struct image *image);

#endif
