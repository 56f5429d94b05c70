/* options.h - the command line of ipp-analyse. `formats` is the table of reports, up to a NULL, with the
 * default first; the caller passes it so that this folder knows no particular report. */
#ifndef ANALYSE_CLI_OPTIONS_H
#define ANALYSE_CLI_OPTIONS_H

#include "analyse/driver/format.h"

struct command_line {
	struct request request; /* comes first, since the formats' options give offsets in it */
	bool verbose, help, version;
	bool names_format;        /* some option has chosen a format, if only the default one */
	struct format csv_format; /* under --csv, request.format points here */
};

/* Fills a zeroed command line, which then points into argv and into itself. Any failure is wrong usage. */
int options_parse(struct command_line *command, const struct format *const *formats, char *const *argv,
		  struct error *err);

void options_help(const struct format *const *formats, FILE *out);

/* The last step of options_parse(): fails if options contradict one another or their format. */
int option_conflicts_check(const struct request *request, const struct format *const *formats,
			   struct error *err);

#endif
