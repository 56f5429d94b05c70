/* igprof_tables.h - reads the report in igprof's six tables, which is all that igprof's own databases hold.
 */
#ifndef NAVIGATOR_DATA_IGPROF_TABLES_H
#define NAVIGATOR_DATA_IGPROF_TABLES_H

#include "navigator/data/ranking.h"
#include "navigator/data/run.h"

/* Fills and finishes a zeroed ranking. The baseline may be NULL; otherwise it reports the same counter. */
int igprof_tables_read(struct ranking *ranking, const struct run *run, const struct run *baseline,
		       struct error *err);

/* The mean value of a sample, in periods of `period`, or 0 where values are exact. */
double counter_sample_weight(const struct counter *counter, int64_t period, int64_t value, int64_t samples);

#endif
