/* options.h - the command line. */
#ifndef NAVIGATOR_CLI_OPTIONS_H
#define NAVIGATOR_CLI_OPTIONS_H

#include <stdio.h>

#include "analyse/base/array.h"
#include "analyse/base/error.h"
#include "navigator/server/address.h"

enum action { ACTION_SERVE, ACTION_HELP, ACTION_VERSION };

struct options {
	enum action action;
	ARRAY(const char *) inputs; /* all strings point into argv */
	const char *baseline, *export_folder;
	uint32_t limit; /* of the functions to export; 0 if not given */
	union address address;
	uint16_t port;
	bool port_given;
	bool token;
	int64_t idle_seconds; /* 0 for no limit */
};

/* Returns 0, or -1 with a message about wrong usage. Under igprof's name, argv[0] selects its defaults.
 * The caller frees options->inputs in either case. */
int options_read(struct options *options, int argc, char *const argv[], struct error *err);

void options_write_help(FILE *out);

#endif
