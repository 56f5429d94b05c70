/* export_plan.h - chooses the pages that an export holds, from the traits of the page types. */
#ifndef NAVIGATOR_CLI_EXPORT_PLAN_H
#define NAVIGATOR_CLI_EXPORT_PLAN_H

#include "navigator/widgets/page.h"

struct export_plan {
	struct store *store;
	const struct run *run;
	struct export_index index;
	ARRAY(struct target) targets; /* their strings are the store's */
	uint32_t functions;           /* how many the main counter has */
};

/* The caller sets the store, its run and index.limit. It frees the targets and index.hashes, even after a
 * failure. */
int export_plan_make(struct export_plan *plan, struct error *err);

#endif
