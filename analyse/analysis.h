/* analysis.h - the whole way from inputs to a report. This is the library's entry point:
 *
 *	struct request request = { .format = format_named("--db"), .output = path };
 *	*array_push(&request.inputs) = dump;
 *	rc = analysis_run(&request, &notes, &err);
 *
 * It writes only the output, and progress if that is enabled. Only one thread may run it at a time. */
#ifndef ANALYSE_ANALYSIS_H
#define ANALYSE_ANALYSIS_H

#include "analyse/driver/request.h"

/* Adds the report's notes to `notes`, whose pool it uses for all strings. A failure leaves the output as it
 * was. Returns 1 if the report is written and the gate of --fail-above trips; `err` then says why. */
int analysis_run(const struct request *request, struct notes *notes, struct error *err);

#endif
