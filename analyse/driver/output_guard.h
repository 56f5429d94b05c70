/* output_guard.h - keeps a slip on the command line, such as "--db *.gz", from costing a profile or a
 * program.
 */
#ifndef ANALYSE_DRIVER_OUTPUT_GUARD_H
#define ANALYSE_DRIVER_OUTPUT_GUARD_H

#include "analyse/driver/request.h"

/* Fails if the request's output is a file that it should not replace. */
int output_guard_check(const struct request *request, struct error *err);

/* Like output_open(), but checks that first, and refuses a terminal for binary data. */
int output_guard_open(const struct request *request, struct output *out, struct error *err);

#endif
