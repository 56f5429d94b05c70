/* resident_points.h - keeps the readings of the resident size in a packed list, since each rank of a large
 * job has hundreds. The runs of the list are those of one process. */
#ifndef ANALYSE_MODEL_RESIDENT_POINTS_H
#define ANALYSE_MODEL_RESIDENT_POINTS_H

#include "analyse/base/packed_list.h"
#include "analyse/model/records.h"

/* Dumps have whole milliseconds and kibibytes, whose differences are short. Only a range makes a rest. */
struct packed_point {
	int64_t process, time_ms, rest_ns, kibibytes;
};

static inline void resident_points_add(struct packed_list *list, struct resident_point point)
{
	const struct packed_point packed = { point.process, point.time_ns / 1000000, point.time_ns % 1000000,
					     point.size / 1024 };

	packed_list_add(list, &packed, sizeof(packed));
}

/* Stores the next reading, or returns false at the end. */
static inline bool resident_points_next(struct packed_cursor *cursor, struct resident_point *point)
{
	struct packed_point packed;

	if (!packed_next(cursor, &packed, sizeof(packed)))
		return false;
	*point = (struct resident_point){ packed.process, packed.time_ms * 1000000 + packed.rest_ns,
					  packed.kibibytes * 1024 };
	return true;
}

#endif
