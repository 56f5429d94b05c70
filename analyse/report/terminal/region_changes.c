#include "analyse/report/terminal/region_changes.h"

#include <inttypes.h>
#include <string.h>

#include "analyse/report/style.h"
#include "analyse/report/terminal/region_tree.h"

enum { MAX_INDENT = 40 };

/* A side that lacks the row has no name. */
struct row_pair {
	struct region_row sides[SIDES];
};

/* The rows of both sides, matched by name and, in a tree, by their parents. */
struct joined_rows {
	struct tree tree; /* its keys are indices of names */
	TABLE(const char *) names;
	ARRAY(struct row_pair) pairs; /* by node */
	enum region_layout layout;
};

static void join(struct joined_rows *joined, const struct region_table *table, enum side side,
		 struct strings *strings)
{
	ARRAY(uint32_t) parents = { 0 }; /* by depth */

	for (const struct region_row *row = table->rows; row < table->rows + table->count; row++) {
		const char *name = strings_format(strings, "%.*s", (int)row->length, row->name);

		array_extend(&parents, (size_t)row->depth + 2);
		uint32_t node = tree_child(&joined->tree, parents.items[row->depth],
					   table_intern(&joined->names, &name, sizeof(name)));
		parents.items[row->depth + 1] = node;
		array_extend(&joined->pairs, (size_t)node + 1);
		joined->pairs.items[node].sides[side] = *row;
	}
	array_free(&parents);
}

static uint64_t change_size(const struct joined_rows *joined, uint32_t node)
{
	const struct region_row *sides = joined->pairs.items[node].sides;
	uint64_t now = region_row_weight(&sides[SIDE_RUN], joined->layout),
		 before = region_row_weight(&sides[SIDE_BASELINE], joined->layout);

	return now > before ? now - before : before - now;
}

static const char *name_of(const struct joined_rows *joined, uint32_t node)
{
	return joined->names.items[joined->tree.nodes.items[node].key];
}

static int compare_changes(const void *left, const void *right, void *context)
{
	const struct joined_rows *joined = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return COMPARE(change_size(joined, b), change_size(joined, a))
		       ?: string_compare(name_of(joined, a), name_of(joined, b));
}

/* Whether the row reaches --min-percent on either side. */
static bool is_large(const struct row_pair *pair, const struct region_table tables[SIDES], double percent)
{
	for (enum side side = 0; side < SIDES; side++) {
		const struct region_row *row = &pair->sides[side];
		uint64_t ns = tables[side].query.layout == REGIONS_BY_SELF ? row->self.ns : row->total.ns;

		if (row->name && 100 * (double)ns >= percent * (double)tables[side].whole.total.ns)
			return true;
	}
	return false;
}

/* Writes a time and its change. Returns whether it has marked the change as rough. */
static bool put_time(const struct report *report, struct region_span now, struct region_span before,
		     FILE *out)
{
	bool has_mark = region_span_is_rough(now) || region_span_is_rough(before);

	fprintf(out, " %9s %9s%c", amount_text(UNIT_NANOSECONDS, (double)now.ns).text,
		style_difference(report, UNIT_NANOSECONDS, (double)now.ns, (double)before.ns).text,
		has_mark ? '~' : ' ');
	return has_mark;
}

static bool put_row(const struct report *report, const struct row_pair *pair, const char *name, FILE *out)
{
	const struct region_row *now = &pair->sides[SIDE_RUN], *before = &pair->sides[SIDE_BASELINE];
	const uint32_t depth = (now->name ? now : before)->depth;
	struct region_sink sink = region_sink_of(out);

	fprintf(out, "%12" PRIu64 " %12s", now->hits,
		style_difference(report, UNIT_COUNT, (double)now->hits, (double)before->hits).text);
	bool has_mark = put_time(report, now->self, before->self, out);
	has_mark |= put_time(report, now->total, before->total, out);
	fprintf(out, " %*s", 2 * (int)(depth < MAX_INDENT ? depth : MAX_INDENT), "");
	if (depth > MAX_INDENT)
		fprintf(out, "[%" PRIu32 "] ", depth);
	region_print_name(&sink, name, strlen(name));
	fputs(!before->name ? "  (new)\n" : !now->name ? "  (gone)\n" : "\n", out);
	return has_mark;
}

static void put_heading(const struct region_table tables[SIDES], const struct report *report, FILE *out)
{
	const struct region_query *query = &tables[SIDE_RUN].query;
	double now = (double)tables[SIDE_RUN].whole.total.ns,
	       before = (double)tables[SIDE_BASELINE].whole.total.ns;
	struct region_sink sink = region_sink_of(out);

	region_print_title(query, &sink);
	fprintf(out, ": %s in all, %s in the baseline, %s\n", amount_text(UNIT_NANOSECONDS, now).text,
		amount_text(UNIT_NANOSECONDS, before).text,
		style_difference(report, UNIT_NANOSECONDS, now, before).text);
	if (tables[SIDE_RUN].count || tables[SIDE_BASELINE].count)
		fprintf(out, "%12s %12s %9s %9s  %9s %9s  %s\n", "hits", "change", "self", "change", "total",
			"change", query->layout == REGIONS_GROUPS ? "group" : "region");
	else
		fputs(query->layout == REGIONS_GROUPS ? "No region is in a group.\n"
						      : "No region was entered.\n",
		      out);
}

/* Returns, for free(), the nodes to show, in order, and their number in *shown. */
static uint32_t *choose_nodes(const struct joined_rows *joined, const struct region_table tables[SIDES],
			      const struct report_options *options, uint32_t *shown)
{
	uint32_t *order = tree_preorder(&joined->tree, compare_changes, joined),
		 *depths = tree_depths(&joined->tree);
	uint32_t open_depth = 1; /* a node deeper than this is in a branch that was left out */

	*shown = 0;
	for (uint32_t i = 1; i < joined->tree.nodes.count && *shown < (options->limit ?: INT64_MAX); i++) {
		uint32_t node = order[i];

		if (depths[node] > open_depth)
			continue;
		open_depth = depths[node];
		if (!is_large(&joined->pairs.items[node], tables, options->min_share.percent))
			continue;
		open_depth++;
		order[(*shown)++] = node;
	}
	free(depths);
	return order;
}

static void put_rows(const struct report *report, const struct joined_rows *joined, const uint32_t *nodes,
		     uint32_t shown, FILE *out)
{
	uint32_t left_out = joined->tree.nodes.count - 1 - shown;
	bool has_rough = false;

	for (uint32_t i = 0; i < shown; i++)
		has_rough |= put_row(report, &joined->pairs.items[nodes[i]], name_of(joined, nodes[i]), out);
	if (left_out)
		fprintf(out, "%" PRIu32 " %s left out.\n", left_out, left_out == 1 ? "row is" : "rows are");
	if (has_rough)
		fputs("A change with ~ is rough: a time is less than the profiler's cost that was subtracted "
		      "from it.\n",
		      out);
}

void region_changes_print(const struct region_table tables[SIDES], const struct report *report,
			  const struct region_columns *more, FILE *out)
{
	struct joined_rows joined = { .layout = tables[SIDE_RUN].query.layout };
	uint32_t shown;

	tree_init(&joined.tree);
	for (enum side side = 0; side < SIDES; side++)
		join(&joined, &tables[side], side, report->profile->strings);
	uint32_t *nodes = choose_nodes(&joined, tables, report->options, &shown);

	if (report->options->csv) {
		struct region_csv writer = region_csv_start(report, &tables[SIDE_RUN], more, out);

		for (uint32_t i = 0; i < shown; i++)
			region_csv_put(&writer, joined.pairs.items[nodes[i]].sides);
		region_csv_free(&writer);
	} else {
		put_heading(tables, report, out);
		put_rows(report, &joined, nodes, shown, out);
	}
	free(nodes);
	array_free(&joined.pairs);
	table_free(&joined.names);
	tree_free(&joined.tree);
}
