/* select.h - keeps a part of a profile, as pprof's filters do. It works on profiles and not on views, so that
 * it serves every format. */
#ifndef ANALYSE_TRANSFORM_SELECT_H
#define ANALYSE_TRANSFORM_SELECT_H

#include "analyse/model/profile.h"

enum filter { FILTER_FOCUS, FILTER_IGNORE, FILTER_HIDE, FILTER_THREAD, FILTER_REGION, FILTER_STATE, FILTERS };

/* Starts as all zeroes. */
struct selection {
	const char *patterns[FILTERS]; /* NULL for none */
	bool fold_templates;
};

/* "focus" and so on. */
extern const char *const filter_names[FILTERS];

bool selection_exists(const struct selection *selection);

/* Whether it has a pattern for frames, and so needs their source files. */
bool selection_needs_lines(const struct selection *selection);

/* Whether it has a pattern for labels. */
bool selection_needs_labels(const struct selection *selection);

/* Makes `part`, which borrows from `whole` and must not be added to. Call profile_free() on it even after a
 * failure. Its warnings say how much of the column is left, counting [ipp overhead] only with
 * `keeps_overhead`. With `inlines`, inlined functions are frames. Returns -1, or a bit for each filter that
 * matched anything. */
int selection_apply(struct profile *part, const struct profile *whole, const struct selection *selection,
		    uint32_t column, bool inlines, bool keeps_overhead, struct error *err);

#endif
