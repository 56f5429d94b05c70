/* split_functions.h - recognises the parts that a compiler splits off a function, such as f.part.0, which
 * stacks show as calls. `functions` has the function of each of the profile's frames. */
#ifndef ANALYSE_TRANSFORM_SPLIT_FUNCTIONS_H
#define ANALYSE_TRANSFORM_SPLIT_FUNCTIONS_H

#include "analyse/model/profile.h"

/* Whether the frame has the name of such a part. */
bool split_part_is_named(const struct frame *frame);

/* Whether the node is a part of the function that calls it, and so is not a recursive call. */
bool split_part_continues_caller(const struct profile *profile, const uint32_t *functions, uint32_t node);

/* Returns NULL unless the counter counts calls. Otherwise it returns, for free(), whether each node's calls
 * are only entries into a part. */
bool *split_parts_mark_no_calls(const struct profile *profile, const uint32_t *functions,
				const char *counter);

#endif
