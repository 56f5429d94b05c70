/* plugins.h - finds a function that has come with a plugin, such as the C++ runtime or the MPI library of a
 * Python extension. */
#ifndef LIB_LOADER_PLUGINS_H
#define LIB_LOADER_PLUGINS_H

#include <stdint.h>

/* Returns the definition that the code at `caller` would have bound to without the library, or NULL. It is
 * slow. It allocates nothing and keeps errno. A signal handler may call it: dl_iterate_phdr() takes only the
 * lock on the list of objects, which is recursive, and is held only briefly. */
void *plugins_look_up(const char *name, uintptr_t caller);

#endif
