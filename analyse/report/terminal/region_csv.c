#include "analyse/report/terminal/region_csv.h"

/* A region's name may recur anywhere in a tree, and a path on each row would be quadratic in the depth. */
static void put_place_in_tree(struct region_csv *writer, uint32_t depth)
{
	array_extend(&writer->ids, (size_t)depth + 1);
	writer->ids.items[depth] = writer->rows;
	csv_number(&writer->csv, "id", writer->rows, 0);
	csv_number(&writer->csv, "parent_id", depth ? (long double)writer->ids.items[depth - 1] : NAN, 0);
	csv_number(&writer->csv, "depth", depth, 0);
}

static void put_time(struct region_csv *writer, const char *stem, struct region_span now,
		     struct region_span before)
{
	struct csv *csv = &writer->csv;

	csv_amount(csv, stem, UNIT_NANOSECONDS, now.ns);
	if (writer->report->spec->baseline)
		csv_change(csv, stem, UNIT_NANOSECONDS, now.ns, before.ns);
	else
		csv_percent(csv, stem, (double)now.ns, (double)writer->table->whole.total.ns);
	csv_flag(csv, strings_format(writer->report->profile->strings, "%s_is_rough", stem),
		 region_span_is_rough(now) || region_span_is_rough(before));
}

void region_csv_put(struct region_csv *writer, const struct region_row sides[SIDES])
{
	const struct region_row *now = &sides[SIDE_RUN], *before = &sides[SIDE_BASELINE];
	const struct region_row *named = now->name ? now : before;
	const char *name = strings_format(writer->report->profile->strings, "%.*s", (int)named->length,
					  named->name ?: "");
	const enum region_layout layout = writer->table->query.layout;
	struct csv *csv = &writer->csv;

	csv_text(csv, layout == REGIONS_GROUPS ? "group_name" : "region", name);
	if (layout == REGIONS_TREE)
		put_place_in_tree(writer, named->depth);
	csv_number(csv, "hits", now->hits, 0);
	if (writer->report->spec->baseline) {
		csv_number(csv, "hits_baseline", before->hits, 0);
		csv_number(csv, "hits_change", (long double)now->hits - before->hits, 0);
	}
	put_time(writer, "self", now->self, before->self);
	put_time(writer, "total", now->total, before->total);
	if (writer->more)
		writer->more->put(csv, name, writer->more->context);
	csv_end_row(csv);
	writer->rows++;
}

struct region_csv region_csv_start(const struct report *report, const struct region_table *table,
				   const struct region_columns *more, FILE *out)
{
	struct region_csv writer = { .csv.out = out, .report = report, .table = table, .more = more };

	region_csv_put(&writer, (const struct region_row[SIDES]){ 0 });
	return writer;
}

void region_csv_free(struct region_csv *writer)
{
	array_free(&writer->ids);
}
