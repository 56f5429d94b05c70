/* stale_dumps.h - decides from the start of each dump which inputs need not be read. */
#ifndef ANALYSE_LOAD_STALE_DUMPS_H
#define ANALYSE_LOAD_STALE_DUMPS_H

#include "analyse/load/paths.h"
#include "analyse/model/profile.h"

/* Removes from the list the dumps of ranks that are not `wanted`, which is NULL for all. With a warning in
 * the profile, it also removes the dumps of an earlier job, and snapshots that a later dump repeats. A pipe
 * can be read only once, so it stays in the list; profile_process() refuses it later if it overlaps another
 * dump. */
void stale_dumps_leave_out(struct profile *profile, struct paths *list, const struct rank_set *wanted);

#endif
