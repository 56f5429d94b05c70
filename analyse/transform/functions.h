/* functions.h - decides which frames of a profile are one function. */
#ifndef ANALYSE_TRANSFORM_FUNCTIONS_H
#define ANALYSE_TRANSFORM_FUNCTIONS_H

#include "analyse/base/demangle.h"
#include "analyse/model/view.h"
#include "analyse/transform/keys.h"

struct view_options {
	bool igprof;         /* a function is its name alone, and clones and unnamed addresses stay apart */
	bool no_filter;      /* keep the frames of allocators and of profilers */
	bool keeps_overhead; /* keep [ipp overhead], even without no_filter */
	bool inlines;        /* inlined functions are frames */
	bool by_line;        /* each line of a function is a function */
	bool by_inlined; /* so is each place in the code inlined at a line; with by_line, and not with inlines
			  */
	bool use_peak;   /* peaks in place of values */
	bool maps_nodes; /* fill view->mapped_nodes; not with keys that are labels */
	const struct profile
		*peer;    /* without a baseline: tell functions apart as if this were the baseline */
	struct keys keys; /* the keys that are labels give each stack an outermost frame */
};

/* Returns the interned symbol of the frame's function. For a frame without a name it is made from the
 * object's path and the offset. */
const char *frame_symbol(const struct frame *frame, const char *path, bool igprof, struct strings *strings);

/* Adds the profile's functions to the view and returns, for free(), the function of each frame. `other` is
 * the profile that this one is compared with, or NULL. */
uint32_t *functions_of_frames(struct view *view, const struct profile *profile, const struct profile *other,
			      const struct view_options *options);

#endif
