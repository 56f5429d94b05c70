/* analysis.h - the whole way from a request's inputs to its report. analysis_run() takes the steps that are
 * declared after it, in their order. A format with a run() of its own, such as the prompt, calls those that
 * it needs. */
#ifndef ANALYSE_DRIVER_ANALYSIS_H
#define ANALYSE_DRIVER_ANALYSIS_H

#include "analyse/driver/format.h"
#include "analyse/load/inputs.h"

/* Writes the request's output, and adds the report's notes to `notes`, whose pool it uses for all strings.
 * It prints nothing else but progress, if that is enabled. Only one thread may call it at a time.
 * Returns 0, or -1 with the output left as it was. Returns 1 if the report is written and the total grew by
 * more than --fail-above allows; `err` then says by how much. */
int analysis_run(const struct request *request, struct notes *notes, struct error *err);

/* Like output_open() on the request's output, but refuses to replace a dump, a program or an input, and to
 * send binary data to a terminal. */
int output_guard_open(const struct request *request, struct output *out, struct error *err);

struct loaded_profiles {
	struct profile run, baseline;
	struct input_findings findings[SIDES];
};

/* Reads the run and the baseline, and keeps only what the request's format needs. Call loaded_profiles_free()
 * even after a failure. */
int loaded_profiles_read(struct loaded_profiles *loaded, const struct request *request,
			 struct strings *strings, struct error *err);
void loaded_profiles_free(struct loaded_profiles *loaded);

/* Writes one report. The request may differ from the one that loaded the profiles, as long as it needs no
 * more of them. Returns what analysis_run() returns, but leaves the output open. */
int run_report(const struct loaded_profiles *loaded, const struct request *request, struct notes *notes,
	       struct output *out, struct error *err);

#endif
