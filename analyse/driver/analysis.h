/* analysis.h - the whole way from a request's inputs to its report. */
#ifndef ANALYSE_DRIVER_ANALYSIS_H
#define ANALYSE_DRIVER_ANALYSIS_H

#include "analyse/driver/format.h"

/* Writes the request's output, and adds the report's notes to `notes`, whose pool it uses for all strings.
 * It prints nothing else but progress, if that is enabled. Only one thread may call it at a time.
 * Returns 0, or -1 with the output left as it was. Returns 1 if the report is written and the total grew by
 * more than --fail-above allows; `err` then says by how much. */
int analysis_run(const struct request *request, struct notes *notes, struct error *err);

#endif
