/* view_spec.h - all the steps from profiles to a view that can be reported.
 * A report that needs another counter or other keys changes a copy of its view spec and makes a second view.
 */
#ifndef ANALYSE_TRANSFORM_VIEW_SPEC_H
#define ANALYSE_TRANSFORM_VIEW_SPEC_H

#include "analyse/transform/functions.h"
#include "analyse/transform/merge.h"

/* A spec does not own what it points to. */
struct view_spec {
	const struct profile *run, *baseline; /* the baseline may be NULL */
	const char *counter;                  /* which both must have */
	struct view_options options;
	struct merge_rules merge;
	enum name_style style;
	bool split_recursion;
	bool picks_stacks, hides_frames; /* whether --focus or --ignore was applied, and whether --hide was */
	bool as_rows;                    /* for a table with a column per key; see keys_regroup() */
};

/* Call view_free() even after a failure. */
int view_from_spec(const struct view_spec *spec, struct view *view, struct error *err);

/* Whether the keys tell hosts apart in a profile that has only the sum of some ranks' trees. */
static inline bool view_needs_rank_totals(const struct profile *profile, const struct keys *keys)
{
	return profile && profile->summed_ranks.ranges.count && keys_have(keys, KEY_HOST);
}

/* Whether the view is a table of totals by host, and perhaps by rank, which the flat profiles of summed ranks
 * can give. Those have no counts of events. */
bool view_spec_fits_rank_totals(const struct view_spec *spec);

/* The first step of view_from_spec(), in view_build.c. The baseline may be NULL. Both profiles must have the
 * counter, with the same unit, and share one pool of strings. */
void view_build(struct view *view, const struct profile *run, const struct profile *baseline,
		const char *counter, const struct view_options *options);

#endif
