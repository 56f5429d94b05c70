/* options.h - the command line. */
#ifndef NAVIGATOR_CLI_OPTIONS_H
#define NAVIGATOR_CLI_OPTIONS_H

#include <stdio.h>

#include "analyse/base/error.h"
#include "analyse/model/records.h"
#include "navigator/server/address.h"

struct options {
	bool help, version, native;
	ARRAY(const char *) inputs; /* all strings point into argv */
	const char *baseline, *export_folder;
	int64_t limit; /* of the functions to export; 0 if not given */
	union address address;
	int64_t port; /* ABSENT if not given */
	bool token;
	int64_t idle_seconds; /* 0 for no limit */
};

/* Returns 0, or -1 with a message about wrong usage. If argv[0] is igprof-navigator, the defaults are
 * igprof's. The caller frees options->inputs in either case. */
int options_read(struct options *options, int argc, char *const argv[], struct error *err);

void options_write_help(FILE *out);

#endif
