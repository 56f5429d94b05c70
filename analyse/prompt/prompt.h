/* prompt.h - --interactive: reads commands from standard input, and writes their reports to standard output.
 */
#ifndef ANALYSE_PROMPT_PROMPT_H
#define ANALYSE_PROMPT_PROMPT_H

#include "analyse/driver/loaded_profiles.h"

/* The request gives the first settings. On a terminal a command that fails is told there, and the prompt goes
 * on; from a pipe it ends the run. */
int prompt_run(const struct loaded_profiles *loaded, const struct request *request, struct error *err);

#endif
