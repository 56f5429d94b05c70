/* range.h - the bins that a scope's range comes to in one run, and what pages say about them. */
#ifndef NAVIGATOR_DATA_RANGE_H
#define NAVIGATOR_DATA_RANGE_H

#include "navigator/data/run.h"

/* Chooses the bins as ipp-analyse --from --to does; without a range, they are all that have data. It fails
 * with a sentence for the reader. */
int range_find(struct bin_range *bins, const struct run *run, const struct scope *scope, struct error *err);

/* Whether both ends are spelled as a TIME, whatever the run. */
bool range_is_well_spelled(const struct scope *scope);

/* Whether the scope's values are changes, which may be negative. */
bool range_is_growth(const struct run *run, const struct scope *scope);

/* Returns "from 1.1s to 1.9s of a run of 3.01s". The range must be one that range_find() accepts. */
const char *range_words(const struct run *run, const struct scope *scope, struct strings *strings);

#endif
