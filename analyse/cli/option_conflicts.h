/* option_conflicts.h - refuses options that contradict one another or their format. */
#ifndef ANALYSE_CLI_OPTION_CONFLICTS_H
#define ANALYSE_CLI_OPTION_CONFLICTS_H

#include "analyse/driver/format.h"

/* `formats` is the table of all formats, up to a NULL. */
int option_conflicts_check(const struct request *request, const struct format *const *formats,
			   struct error *err);

#endif
