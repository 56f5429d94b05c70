/* merge.h - igprof's ways of making several functions one: by library, by pattern and by ancestry. */
#ifndef ANALYSE_TRANSFORM_MERGE_H
#define ANALYSE_TRANSFORM_MERGE_H

#include "analyse/model/view.h"

struct merge_pattern;

/* Starts as all zeroes. */
struct merge_rules {
	bool libraries;
	ARRAY(struct merge_pattern) substitutions;
	ARRAY(struct merge_pattern)
	ancestors; /* rule after rule; the last pattern of each has a replacement */
};

/* These add to the rules from the text of an option: "s/RE/TO/;..." and "A>B/NEW". */
int merge_parse_substitutions(struct merge_rules *rules, const char *text, struct error *err);
int merge_parse_ancestors(struct merge_rules *rules, const char *text, struct error *err);
void merge_rules_free(struct merge_rules *rules);

static inline bool merge_rules_exist(const struct merge_rules *rules)
{
	return rules->libraries || rules->substitutions.count || rules->ancestors.count;
}

/* Fails only if a pattern is too costly to match. */
int merge_apply(struct view *view, const struct merge_rules *rules, bool igprof, struct error *err);

#endif
