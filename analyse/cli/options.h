/* options.h - the command line of ipp-analyse. */
#ifndef ANALYSE_CLI_OPTIONS_H
#define ANALYSE_CLI_OPTIONS_H

#include "analyse/driver/request.h"

struct command {
	struct request request;
	bool verbose, help, version;
};

/* Fills a zeroed command, which then points into argv. Any failure is wrong usage. */
int options_parse(struct command *command, int argc, char *const *argv, struct error *err);

void options_help(FILE *out);

#endif
