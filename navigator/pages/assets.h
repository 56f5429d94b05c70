/* assets.h - the style sheets, scripts and icon from share/. They are compiled in, so no request ever opens a
 * file. */
#ifndef NAVIGATOR_PAGES_ASSETS_H
#define NAVIGATOR_PAGES_ASSETS_H

#include "navigator/widgets/page.h"

/* If an asset has this name, makes it the response and returns true. */
bool asset_respond(const char *name, struct response *response);

/* Returns the name of an asset, or NULL for an index beyond the last. */
const char *asset_name(size_t index);

#endif
