/* region_print.c - the text of a table of regions. */
#include "lib/common/region_table.h"

#include "lib/common/number_text.h"

#include <string.h>

enum { HITS_WIDTH = 12, PERCENT_WIDTH = 8, MAX_INDENT = 40 };

static void put(const struct region_sink *sink, const char *text)
{
	sink->put(sink->context, text, strlen(text));
}

static struct number_text number_cell(uint64_t scaled, unsigned decimals, const char *unit)
{
	return number_text_fixed(scaled, decimals, (struct number_look){ .suffix = unit });
}

/* Rounds a time to three digits, as the analyser's other reports do, but without floating point. */
static struct number_text time_cell(const char *prefix, uint64_t ns)
{
	static const char *const units[] = { "us", "ms", "s" };
	uint64_t step = 10;
	unsigned place = 0;

	if (ns < 1000)
		return number_text_fixed(ns, 0, (struct number_look){ prefix, 0, ns ? "ns" : "" });
	for (; place < 8 && (ns + step / 2) / step >= 1000; place++)
		step *= 10;
	return number_text_fixed((ns + step / 2) / step, 2 - place % 3,
				 (struct number_look){ prefix, 0, units[place / 3] });
}

/* Writes the cell flush right in `width` characters, after at least one blank. */
static void put_cell(const struct region_sink *sink, struct number_text cell, size_t width)
{
	static const char blanks[] = "            ";
	size_t length = strlen(cell.text);

	_Static_assert(sizeof(blanks) > HITS_WIDTH, "enough for the widest column");
	sink->put(sink->context, blanks, length < width ? width - length : 1);
	put(sink, cell.text);
}

void region_print_time(const struct region_sink *sink, uint64_t ns)
{
	put_cell(sink, time_cell("", ns), REGION_TIME_WIDTH);
}

void region_print_name(const struct region_sink *sink, const char *name, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		unsigned char byte = (unsigned char)name[i];
		bool is_c1 = byte == 0xc2 && i + 1 < length && ((unsigned char)name[i + 1] & 0xe0) == 0x80;

		sink->put(sink->context, byte < ' ' || byte == 0x7f || is_c1 ? "?" : name + i, 1);
		i += is_c1;
	}
}

static void put_span(const struct region_sink *sink, struct region_span span, uint64_t whole_ns)
{
	uint64_t hundredths = whole_ns ? (uint64_t)(1e4 * (double)span.ns / (double)whole_ns + 0.5) : 0;

	put_cell(sink, time_cell(region_span_is_rough(span) ? "~" : "", span.ns), REGION_TIME_WIDTH);
	put_cell(sink, number_cell(hundredths, 2, "%"), PERCENT_WIDTH);
}

static void put_row(const struct region_sink *sink, const struct region_row *row, uint64_t whole_ns)
{
	put_cell(sink, number_cell(row->hits, 0, ""), HITS_WIDTH);
	put_span(sink, row->self, whole_ns);
	put_span(sink, row->total, whole_ns);
	for (uint32_t level = 0; level <= row->depth && level <= MAX_INDENT; level++)
		put(sink, "  ");
	if (row->depth > MAX_INDENT) {
		put(sink, "[");
		put(sink, number_cell(row->depth, 0, "] ").text);
	}
	region_print_name(sink, row->name, row->length);
	put(sink, region_span_is_rough(row->total) ? "  (too small to measure)\n" : "\n");
}

void region_print_title(const struct region_query *query, const struct region_sink *sink)
{
	static const char *const titles[] = {
		[REGIONS_TREE] = "Regions",
		[REGIONS_BY_SELF] = "Regions by self time",
		[REGIONS_BY_TOTAL] = "Regions by total time",
		[REGIONS_BY_HITS] = "Regions by hits",
		[REGIONS_GROUPS] = "Groups",
	};

	put(sink, titles[query->layout]);
	if (query->root) {
		put(sink, " in ");
		region_print_name(sink, query->root, strlen(query->root));
	}
}

static void put_heading(const struct region_table *table, const struct region_sink *sink)
{
	region_print_title(&table->query, sink);
	if (!table->has_regions) {
		put(sink, table->query.root ? ": no such region was entered\n" : ": none was entered\n");
		return;
	}
	put(sink, ": ");
	put(sink, time_cell("", table->whole.total.ns).text);
	put(sink, " in all, after subtracting ");
	put(sink, time_cell("", table->whole.total.overhead_ns).text);
	put(sink, " for the profiler's own cost\n");
	if (table->count)
		put(sink, table->query.layout == REGIONS_GROUPS
				  ? "        hits      self   self%     total  total%  group\n"
				  : "        hits      self   self%     total  total%  region\n");
	else if (!table->left_out)
		put(sink, "No region is in a group.\n");
}

void region_table_print(const struct region_table *table, const struct region_sink *sink)
{
	bool has_rough = false;

	put_heading(table, sink);
	for (uint32_t i = 0; i < table->count; i++) {
		put_row(sink, &table->rows[i], table->whole.total.ns);
		has_rough |= region_span_is_rough(table->rows[i].self) ||
			     region_span_is_rough(table->rows[i].total);
	}
	if (table->left_out)
		put(sink, number_cell(table->left_out, 0,
				      table->left_out == 1 ? " row is left out.\n" : " rows are left out.\n")
				  .text);
	if (has_rough)
		put(sink,
		    "A time with ~ is less than the cost that was subtracted from it, so it is rough.\n");
}
