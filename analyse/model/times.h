/* times.h - when the amounts of a profile came about. A profile has times only if it was loaded with them;
 * see enum times_use. A part of a profile has those of its whole, as far as it has kept their places. */
#ifndef ANALYSE_MODEL_TIMES_H
#define ANALYSE_MODEL_TIMES_H

#include "analyse/model/profile.h"

/* Fills profile->axis and profile->start_offsets from the processes and their own axes. Returns NULL, or an
 * interned clause that says why there is no common axis. */
const char *times_find_axis(struct profile *profile);

/* Whether every input has an axis of its own, which is all that a merged dump needs. */
bool times_are_recorded(const struct profile *profile);

/* Whether the column's amounts have times. */
static inline bool times_cover(const struct profile *profile, const struct column *column)
{
	return column->timed_dumps == column->dumps && times_are_recorded(profile);
}

/* Returns the axis over the wall-clock time of all MPI ranks, on which a merged dump has their sum. */
struct time_axis times_summed_axis(const struct profile *profile);

/* Returns the axis of the process's rank_stretches, which depends on nothing but the process's own dump. */
struct time_axis times_stretch_axis(const struct profile *profile, int64_t process);

/* Brings a time since 1970 into the life of the process, which may be ABSENT. */
int64_t times_clamp(const struct profile *profile, int64_t process, int64_t time_ns);

/* Returns the bin of profile->axis that holds a time of the process, which may be ABSENT. */
uint32_t times_bin(const struct profile *profile, int64_t process, int64_t time_ns);

/* Turns a time that counts from the start of a process into one that counts from the start of its run. */
int64_t times_since_origin(const struct profile *profile, int64_t process, int64_t time_ns);

struct timed_list {
	struct timed_amount *items; /* for array_free() */
	uint32_t count, capacity;
};

/* Returns the column's amounts in the order of their bins and then of place_order, which gives each place a
 * distinct number. If that is NULL, they are in the order of their places and then of their bins. Each pair
 * of a place and a bin comes once, and none is 0. */
struct timed_list times_list(const struct profile *profile, uint32_t column, const uint32_t *place_order);

/* Returns the profile's node for that of a rank_stretch, or 0 if a filter has left it out. */
uint32_t times_stretch_node(const struct profile *profile, const struct rank_stretch *stretch);

#endif
