#include "analyse/report/terminal/region_tree.h"
#include "analyse/report/terminal/region_changes.h"

void region_tree_clear(struct region_tree *tree)
{
	for (struct region_node *node = tree->nodes.items; node < tree->nodes.items + tree->nodes.count;
	     node++)
		node->hits = node->self_ns = node->overhead_ns = 0;
}

void region_tree_add(struct region_tree *tree, uint32_t place)
{
	struct region_node *node = &tree->nodes.items[tree->indices[tree->profile->places.items[place].node]];

	node->hits += (uint64_t)column_amount(tree->hits, place).value;
	node->self_ns += (uint64_t)column_amount(tree->time, place).value;
	node->overhead_ns += (uint64_t)column_amount(tree->overhead, place).value;
}

int region_tree_load(struct region_tree *tree, const struct profile *profile, struct error *err)
{
	*tree = (struct region_tree){
		.profile = profile,
		.time = profile_find_column(profile, COUNTER_REGION_TIME),
		.hits = profile_find_column(profile, "REGION_HITS"),
		.overhead = profile_find_column(profile, "REGION_OVERHEAD"),
	};
	if (!tree->time || !tree->hits || !tree->overhead)
		return error_set(err, "the inputs lack some of the counters of ipp --regions");
	tree->indices = allocate(profile->tree.nodes.count, sizeof(*tree->indices));
	array_push(&tree->nodes)->name = "";
	for (uint32_t i = 1; i < profile->tree.nodes.count; i++) {
		const struct node *node = &profile->tree.nodes.items[i];
		const struct frame *frame = &profile->frames.items[node->key];

		tree->indices[i] = tree->indices[node->parent];
		if (frame->kind != FRAME_REGION)
			continue;
		*array_push(&tree->nodes) = (struct region_node){ .name = frame->name ?: "(unnamed)",
								  .groups = frame->groups,
								  .parent = tree->indices[i] };
		tree->indices[i] = tree->nodes.count - 1;
	}
	for (uint32_t place = 0; place < profile->places.count; place++)
		region_tree_add(tree, place);
	return 0;
}

void region_tree_free(struct region_tree *tree)
{
	array_free(&tree->nodes);
	free(tree->indices);
	free(tree->memory);
}

struct region_table region_tree_table(struct region_tree *tree, const struct region_query *query)
{
	free(tree->memory);
	tree->memory = allocate(region_table_bytes(tree->nodes.items, tree->nodes.count), 1);
	return region_table_make(tree->nodes.items, tree->nodes.count, query, tree->memory);
}

static void put_in_file(void *file, const char *bytes, size_t length)
{
	fwrite(bytes, 1, length, file);
}

struct region_sink region_sink_of(FILE *out)
{
	return (struct region_sink){ put_in_file, out };
}

static int refuse_root(const char *root, struct error *err)
{
	return error_set(err, "--root: no region is called %s; --regions --sort total lists them", root);
}

static int write_changes(struct region_tree *tree, const struct report *report, enum region_layout layout,
			 const struct region_columns *more, FILE *out, struct error *err)
{
	struct region_query query = { layout, report->options->root,
				      .split_recursion = report->spec->split_recursion };
	struct region_tree before;
	int rc = region_tree_load(&before, report->spec->baseline, err);

	if (rc == 0) {
		struct region_table tables[SIDES] = { region_tree_table(tree, &query),
						      region_tree_table(&before, &query) };

		if (query.root && !tables[SIDE_RUN].has_regions && !tables[SIDE_BASELINE].has_regions) {
			rc = refuse_root(query.root, err);
		} else {
			report_notes(report, "\n", out);
			region_changes_print(tables, report, more, out);
		}
	}
	region_tree_free(&before);
	return rc;
}

static void put_csv(const struct report *report, const struct region_table *table,
		    const struct region_columns *more, FILE *out)
{
	struct region_csv writer = region_csv_start(report, table, more, out);

	for (uint32_t i = 0; i < table->count; i++)
		region_csv_put(&writer, (const struct region_row[SIDES]){ table->rows[i] });
	region_csv_free(&writer);
}

int region_tree_write(struct region_tree *tree, const struct report *report, enum region_layout layout,
		      const struct region_columns *more, FILE *out, struct error *err)
{
	const struct report_options *options = report->options;

	if (report->spec->baseline)
		return write_changes(tree, report, layout, more, out, err);
	struct region_query query = { layout, options->root, options->min_share.percent,
				      (uint64_t)options->limit, report->spec->split_recursion };
	struct region_table table = region_tree_table(tree, &query);
	struct region_sink sink = region_sink_of(out);

	if (options->root && !table.has_regions)
		return refuse_root(options->root, err);
	report_notes(report, "\n", out);
	if (options->csv)
		put_csv(report, &table, more, out);
	else
		region_table_print(&table, &sink);
	return 0;
}
