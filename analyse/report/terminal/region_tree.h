/* region_tree.h - a profile's regions, as lib/common/region_table.h takes them. */
#ifndef ANALYSE_REPORT_TERMINAL_REGION_TREE_H
#define ANALYSE_REPORT_TERMINAL_REGION_TREE_H

#include "analyse/report/report.h"
#include "lib/common/region_table.h"

struct region_tree {
	const struct profile *profile;
	const struct column *time, *hits, *overhead;
	ARRAY(struct region_node) nodes;
	uint32_t *indices; /* by node of the profile; 0 outside the regions */
	void *memory;      /* of the last table */
};

/* Gives the nodes the amounts of all places. The tree is for region_tree_free() even after a failure. */
int region_tree_load(struct region_tree *tree, const struct report *report, struct error *err);
void region_tree_free(struct region_tree *tree);

void region_tree_clear(struct region_tree *tree);
void region_tree_add(struct region_tree *tree, uint32_t place);

/* The table holds until the next is made. */
struct region_table region_tree_table(struct region_tree *tree, const struct region_query *query);

/* Writes the notes and the table that the options ask for. */
int region_tree_write(struct region_tree *tree, const struct report *report, enum region_layout layout,
		      FILE *out, struct error *err);

struct region_sink region_sink_of(FILE *out);

#endif
