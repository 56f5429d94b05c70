/* command.h - runs another program as a filter, without a shell. */
#ifndef ANALYSE_BASE_COMMAND_H
#define ANALYSE_BASE_COMMAND_H

#include <stdio.h>

#include "analyse/base/error.h"

/* Runs argv[0] from PATH on the text, and copies what it prints to `out` only if it succeeds.
 * After a failure errno is ENOENT if there is no such program. */
int command_filter(const char *const *argv, const char *text, size_t size, FILE *out, struct error *err);

#endif
