/* option_conflicts.h - refuses options that contradict one another or their format. */
#ifndef ANALYSE_CLI_OPTION_CONFLICTS_H
#define ANALYSE_CLI_OPTION_CONFLICTS_H

#include "analyse/driver/request.h"

/* A request without inputs is given standard input, unless that is a terminal or another device. */
int option_conflicts_check(struct request *request, struct error *err);

#endif
