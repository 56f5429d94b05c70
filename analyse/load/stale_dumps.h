/* stale_dumps.h - finds the dumps that an earlier job with the same -o has left among a later one's.
 * A job replaces only the files whose names it uses again, which those of children, of later snapshots and of
 * higher ranks are not. */
#ifndef ANALYSE_LOAD_STALE_DUMPS_H
#define ANALYSE_LOAD_STALE_DUMPS_H

#include "analyse/base/strings.h"
#include "analyse/model/records.h"

/* Returns, for free(), whether each input is such a dump. A process whose run is NULL is unknown. */
bool *stale_dumps_find(const char *const *paths, const struct process *processes, uint32_t count,
		       struct strings *strings);

#endif
