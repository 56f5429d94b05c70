/* usage.h - refuses options that contradict one another or their format. */
#ifndef ANALYSE_USAGE_H
#define ANALYSE_USAGE_H

#include "analyse/request.h"

/* A request without inputs is given standard input, unless that is a terminal or another device. */
int usage_check(struct request *request, struct error *err);

#endif
