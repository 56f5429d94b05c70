/* run_report.h - makes one report from loaded profiles: it finds the counter, applies the filters, collects
 * the notes, checks --fail-above, builds the view and calls the format. */
#ifndef ANALYSE_DRIVER_RUN_REPORT_H
#define ANALYSE_DRIVER_RUN_REPORT_H

#include "analyse/driver/loaded_profiles.h"

/* The request may differ from the one that loaded the profiles, as long as it needs no more of them.
 * Returns what analysis_run() returns, but leaves the output open. */
int run_report(const struct loaded_profiles *loaded, const struct request *request, struct notes *notes,
	       struct output *out, struct error *err);

#endif
