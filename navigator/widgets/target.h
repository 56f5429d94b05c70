/* target.h - what an address asks for: a page and its parameters. Requests and links are both targets. */
#ifndef NAVIGATOR_WIDGETS_TARGET_H
#define NAVIGATOR_WIDGETS_TARGET_H

#include "navigator/data/slice.h"

/* The two pages that all others link to: the first page of a profile, and the page of one function. */
#define HOME_PAGE "cumulative"
#define FUNCTION_PAGE "function"

/* The page on which a range is chosen, and the paragraph that an open page fetches while a job is followed.
 */
#define TIMELINE_PAGE "timeline"
#define NEWS_PAGE "news"

enum parameter {
	/* The function. */
	PARAMETER_NAME,
	PARAMETER_IN,
	PARAMETER_NTH,
	PARAMETER_RANK,
	/* The scope, which links pass on: the counter, the range, and then one for each facet. */
	PARAMETER_COUNTER,
	PARAMETER_SINCE,
	PARAMETER_UNTIL,
	PARAMETER_FACETS,
	/* The page's own. */
	PARAMETER_SEARCH = PARAMETER_FACETS + FACETS,
	PARAMETER_LIBRARY,
	PARAMETER_SORT,
	PARAMETER_MEASURE,
	PARAMETER_DIRECTION,
	PARAMETER_PATH,
	PARAMETER_FROM,
	PARAMETER_PAGE,
	PARAMETER_BY,
	PARAMETER_COLOUR,
	PARAMETER_DEPTH,
	PARAMETER_ROWS,
	PARAMETER_ZOOM,
	PARAMETERS
};

extern const char *const parameter_names[PARAMETERS];

/* A target does not own its strings. */
struct target {
	const char *page;               /* the last element of the path */
	const char *values[PARAMETERS]; /* decoded; NULL if absent, and never empty */
};

/* Another page in the same scope, about the function with this key unless that is NULL. */
struct target target_to(const struct target *from, const char *page, const struct function_key *function);

/* Another page with the same counter and range, but none of the other filters. */
struct target target_unfiltered(const struct target *from, const char *page);

/* A copy with one parameter changed. */
struct target target_with(struct target target, enum parameter parameter, const char *value);

/* Sets the parameter with this name. An unknown name is ignored, and an empty value makes the parameter
 * absent. */
void target_set(struct target *target, const char *name, const char *value);

struct file_name {
	char text[64];
};

/* The hash identifies the target in an export, and is part of the name of its file there. Both are the same
 * in the export of another run. */
uint64_t target_hash(const struct target *target);
struct file_name target_file(const struct target *target);

#endif
