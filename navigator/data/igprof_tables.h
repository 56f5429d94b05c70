/* igprof_tables.h - reads the finished report in igprof's six tables into a graph. They are all that igprof's
 * own databases hold. In ipp's they give the first pages without the wait for the call tree. */
#ifndef NAVIGATOR_DATA_IGPROF_TABLES_H
#define NAVIGATOR_DATA_IGPROF_TABLES_H

#include "navigator/data/slice.h"

/* Fills a slice of which only view.counter and view.has_baseline are set. runs[SIDE_BASELINE] is NULL, or
 * reports the same counter. */
int igprof_tables_read(struct slice *slice, const struct run *const runs[SIDES], struct error *err);

#endif
