/* split_functions.h - recognises the parts that a compiler splits off a function, such as f.part.0, which
 * stacks show as calls. `functions` has the function of each of the profile's frames. */
#ifndef ANALYSE_TRANSFORM_SPLIT_FUNCTIONS_H
#define ANALYSE_TRANSFORM_SPLIT_FUNCTIONS_H

#include "analyse/model/profile.h"

/* Whether the node is a part of the function that calls it, and so is not a recursive call. */
bool split_part_continues_caller(const struct profile *profile, const uint32_t *functions, uint32_t node);

/* Whether the counter counts calls, and the node's calls are only entries into a part. */
bool split_part_is_no_call(const struct profile *profile, const uint32_t *functions, uint32_t node,
			   const char *counter);

#endif
