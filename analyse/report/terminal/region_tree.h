/* region_tree.h - a profile's marked regions as the tree that lib/common/region_table.h takes, for --regions
 * and --groups. */
#ifndef ANALYSE_REPORT_TERMINAL_REGION_TREE_H
#define ANALYSE_REPORT_TERMINAL_REGION_TREE_H

#include "analyse/report/terminal/region_csv.h"

struct region_tree {
	const struct profile *profile;
	const struct column *time, *hits, *overhead;
	ARRAY(struct region_node) nodes;
	uint32_t *indices; /* by node of the profile; 0 outside the regions */
	void *memory;      /* of the last table */
};

/* Builds the tree, with the amounts of all threads and processes. Call region_tree_free() even after a
 * failure. */
int region_tree_load(struct region_tree *tree, const struct profile *profile, struct error *err);
void region_tree_free(struct region_tree *tree);

/* To look at a part of the profile, clear the amounts and then add those of its places. */
void region_tree_clear(struct region_tree *tree);
void region_tree_add(struct region_tree *tree, uint32_t place);

/* The table is valid until the next call. */
struct region_table region_tree_table(struct region_tree *tree, const struct region_query *query);

/* Writes the notes and the table that the options ask for, which has the changes if there is a baseline.
 * `more` is used only under --csv, and may be NULL. */
int region_tree_write(struct region_tree *tree, const struct report *report, enum region_layout layout,
		      const struct region_columns *more, FILE *out, struct error *err);

struct region_sink region_sink_of(FILE *out);

#endif
