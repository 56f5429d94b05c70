/* regions.c - --regions: the marked regions, as a tree or a list. */
#include "analyse/driver/format.h"
#include "analyse/report/terminal/region_tree.h"

static int regions_write(const struct report *report, struct output *out, struct error *err)
{
	static const enum region_layout layouts[] = { [SORT_DEFAULT] = REGIONS_TREE,
						      [SORT_SELF] = REGIONS_BY_SELF,
						      [SORT_TOTAL] = REGIONS_BY_TOTAL,
						      [SORT_HITS] = REGIONS_BY_HITS };
	struct region_tree tree;
	int rc = region_tree_load(&tree, report->profile, err);

	if (rc == 0)
		rc = region_tree_write(&tree, report, layouts[report->options->sort], NULL, out->stream, err);
	region_tree_free(&tree);
	return rc;
}

const struct format regions_format = {
	.option = { "--regions", .help = "the tree of marked regions, with hits and times" },
	.write = regions_write,
	.data = DATA_REGIONS,
	.view = VIEW_NONE,
	.ranks = RANKS_SEPARATE,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.takes_limit = true,
	.takes_csv = true,
};
