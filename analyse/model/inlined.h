/* inlined.h - says where in inlined code the cost of a source line is. --list and the navigator's source page
 * both follow these rules.
 *
 * An address in inlined code lies in a chain of inlined functions. Its "place" is the innermost line of the
 * chain that is not in a system header, because that is a line which the user can change. If the whole chain
 * is in system headers, the place is its innermost line. */
#ifndef ANALYSE_MODEL_INLINED_H
#define ANALYSE_MODEL_INLINED_H

#include "analyse/model/profile.h"

/* Whether a place in this source file, which may be NULL, is preferred to one further in or out. */
bool inlined_prefers_source(const char *path);

/* Returns the frame of the chain that is its place, or NULL if the frame is not in inlined code. */
const struct frame *inlined_place_of(const struct profile *profile, uint32_t frame);

/* A line's places are listed with the costliest first. Returns whether the one at this index is shown, given
 * the size of its cost and of the first one's. The rest are only counted. */
bool inlined_place_is_shown(uint32_t index, uint64_t size, uint64_t first_size);

#endif
