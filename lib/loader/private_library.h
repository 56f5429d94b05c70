/* private_library.h - loads libipp-private.so, the part of the library that lives in a link namespace of its
 * own. See lib/private/private.h. */
#ifndef LIB_LOADER_PRIVATE_LIBRARY_H
#define LIB_LOADER_PRIVATE_LIBRARY_H

#include "lib/private/private.h"

/* The functions of that library, or NULL if it could not be loaded. Stacks then have one frame, and dumps are
 * not compressed. */
extern HIDDEN const struct private_api *private_api;

/* Called once, at the start. It logs a warning if it fails. */
void private_library_load(void);

#endif
