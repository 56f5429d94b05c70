/* output_guard.h - keeps a slip on the command line, such as "--db *.gz", from overwriting a dump or a
 * program. */
#ifndef ANALYSE_DRIVER_OUTPUT_GUARD_H
#define ANALYSE_DRIVER_OUTPUT_GUARD_H

#include "analyse/driver/format.h"

/* Like output_open() on the request's output, but refuses to replace a dump, a program or an input, and to
 * send binary data to a terminal. */
int output_guard_open(const struct request *request, struct output *out, struct error *err);

#endif
