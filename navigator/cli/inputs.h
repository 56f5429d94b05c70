/* inputs.h - opens what the command line names: a database as it is, and dumps by analysing them first. */
#ifndef NAVIGATOR_CLI_INPUTS_H
#define NAVIGATOR_CLI_INPUTS_H

#include "navigator/cli/options.h"
#include "navigator/data/store.h"

/* Sets `files`, whose strings belong to the options or the pool. Returns NULL with a message on failure. It
 * may fork, so call it before any thread starts. */
struct store *inputs_open(const struct options *options, struct store_file files[SIDES],
			  struct strings *strings, struct error *err);

#endif
