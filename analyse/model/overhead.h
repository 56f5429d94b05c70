/* overhead.h - the samples that fell in ipp's own hooks. They are no cost of the program, so views leave them
 * out, as ROLE_PROFILER, and reports state their sum apart. */
#ifndef ANALYSE_MODEL_OVERHEAD_H
#define ANALYSE_MODEL_OVERHEAD_H

#include "analyse/model/profile.h"

#define MARKER_OVERHEAD "[ipp overhead]"

bool frame_is_overhead(const struct frame *frame);

/* Whether the innermost frame of the place's stack is the marker. */
bool place_is_overhead(const struct profile *profile, uint32_t place);

/* A column's total in two parts, which together give column->total. */
struct split_total {
	struct amount program, overhead;
};

/* With `keeps_overhead`, as under -nf, everything counts as the program's. */
struct split_total overhead_split(const struct profile *profile, const struct column *column,
				  bool keeps_overhead);

#endif
