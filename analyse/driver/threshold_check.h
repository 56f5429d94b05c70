/* threshold_check.h - --fail-above: decides whether a run costs too much more than its baseline. */
#ifndef ANALYSE_DRIVER_THRESHOLD_CHECK_H
#define ANALYSE_DRIVER_THRESHOLD_CHECK_H

#include "analyse/model/notes.h"
#include "analyse/transform/view_spec.h"

/* Returns 1 if the total grew by more than `percent` of the baseline's and by more than sampling noise; `err`
 * then says so and names the functions that grew most. Returns 0 if it did not, and adds a note if the noise
 * is too large to tell. Returns -1 if there is nothing to compare. */
int threshold_check(const struct view_spec *spec, double percent, struct notes *notes, struct error *err);

#endif
