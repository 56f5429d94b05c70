/* options.h - the command line. */
#ifndef NAVIGATOR_OPTIONS_H
#define NAVIGATOR_OPTIONS_H

#include <stdio.h>

#include "analyse/base/error.h"
#include "navigator/server/address.h"

enum action { ACTION_SERVE, ACTION_HELP, ACTION_VERSION };

struct options {
	enum action action;
	const char *database; /* points into argv */
	union address address;
	uint16_t port;
	bool port_given;
	bool token;
	int64_t idle_seconds; /* 0 for no limit */
};

/* Returns 0, or -1 with a message about wrong usage. Under igprof's name, argv[0] selects its defaults. */
int options_parse(struct options *options, int argc, char *const argv[], struct error *err);

void options_write_help(FILE *out);

#endif
