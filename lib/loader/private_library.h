/* private_library.h - loads the part of the library that lives in its own namespace; see
 * lib/private/private.h. */
#ifndef LIB_LOADER_PRIVATE_LIBRARY_H
#define LIB_LOADER_PRIVATE_LIBRARY_H

#include "lib/private/private.h"

/* NULL if it could not be loaded. Stacks then have one frame, and dumps are not compressed. */
extern HIDDEN const struct private_api *private_api;

/* Once, at the start. A failure is a warning. */
void private_library_load(void);

#endif
