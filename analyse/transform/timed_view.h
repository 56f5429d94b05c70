/* timed_view.h - a view together with the times of its costs. */
#ifndef ANALYSE_TRANSFORM_TIMED_VIEW_H
#define ANALYSE_TRANSFORM_TIMED_VIEW_H

#include "analyse/transform/view_spec.h"

/* What one stack cost under one set of labels in one bin, in periods of the counter. It is never 0. */
struct timed_cost {
	uint32_t bin, node, labels; /* the node is the view's */
	int64_t value;
};

struct timed_view {
	const struct profile *profile;
	uint32_t column;
	struct view view;
	ARRAY(struct timed_cost) costs; /* in no order */
};

/* The spec must have no baseline and no keys, and its profile must have an axis. Fails if the counter has no
 * times. Call timed_view_free() even after a failure. */
int timed_view_init(struct timed_view *timed, const struct view_spec *spec, struct error *err);
void timed_view_free(struct timed_view *timed);

#endif
