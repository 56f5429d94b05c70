/* view_build.h - makes a view of one counter: a tree of functions, without the frames that are left out. */
#ifndef ANALYSE_TRANSFORM_VIEW_BUILD_H
#define ANALYSE_TRANSFORM_VIEW_BUILD_H

#include "analyse/transform/functions.h"

/* The baseline may be NULL. Both profiles must have the counter, with the same unit, and share one pool of
 * strings. */
void view_build(struct view *view, const struct profile *run, const struct profile *baseline,
		const char *counter, const struct view_options *options);

#endif
