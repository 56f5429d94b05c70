/* deep_plugins.h - gives the hooks the calls of plugins that are loaded with RTLD_DEEPBIND.
 *
 * Such a plugin looks in its own libraries first, and so finds libc's functions before the exports. Where it
 * has found the very function that a hook calls, its slot is pointed at the export. Not signal-safe. */
#ifndef LIB_LOADER_DEEP_PLUGINS_H
#define LIB_LOADER_DEEP_PLUGINS_H

#include "lib/loader/slots.h"

/* Does that for the objects of the calling thread's last dlopen(), if they need it and have not had it. */
void deep_plugins_rebind(enum slots_occasion occasion);

#endif
