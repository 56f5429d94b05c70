/* banner.h - tells the user how to reach a server that has started. */
#ifndef NAVIGATOR_CLI_BANNER_H
#define NAVIGATOR_CLI_BANNER_H

#include <stdio.h>

#include "navigator/cli/options.h"
#include "navigator/server/access.h"

/* `address` is the one listened on. The first line ends in the URL, for scripts to read. */
void banner_write(FILE *out, const struct options *options, const union address *address,
		  const struct access *access, bool is_following);

#endif
