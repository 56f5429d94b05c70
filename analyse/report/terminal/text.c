/* text.c - --text: the flat lists and the call graph. Scripts read this, so every space is where igprof puts
 * it. */
#include <math.h>
#include <string.h>

#include "analyse/base/progress.h"
#include "analyse/driver/format.h"
#include "analyse/report/call_counts.h"

struct text_layout {
	FILE *out;
	const struct graph *graph;
	const struct report *report;
	struct report_options options;
	int value_width, count_width;
	const char *percent_title;
};

/* These three do what printf() would do, several times faster; most of a report is their output. */
static void put_repeated(const struct text_layout *layout, char c, int count)
{
	while (count-- > 0)
		putc_unlocked(c, layout->out);
}

static struct number_text paths_text(const struct text_layout *layout, uint32_t paths, uint32_t empty_paths)
{
	return text_thousands(layout->options.igprof ? paths : paths - empty_paths);
}

static void put_cell(const struct text_layout *layout, int width, const char *text)
{
	put_repeated(layout, ' ', width - (int)strlen(text));
	fputs_unlocked(text, layout->out);
	put_repeated(layout, ' ', 2);
}

static void put_fraction(const struct text_layout *layout, int width, const char *part, const char *whole)
{
	put_repeated(layout, ' ', width - (int)strlen(part));
	fputs_unlocked(part, layout->out);
	fputs_unlocked(" / ", layout->out);
	fputs_unlocked(whole, layout->out);
	put_repeated(layout, ' ', width - (int)strlen(whole));
	put_repeated(layout, ' ', 2);
}

static void put_percent(const struct text_layout *layout, const struct cost sides[SIDES], int decimals)
{
	float percent = graph_percent(layout->graph, sides);

	if (isnan(percent) && !layout->options.igprof && !cost_change(sides).value)
		percent = 0;
	if (isnan(percent))
		put_cell(layout, 7, "new");
	else
		fprintf(layout->out, "%7.*f  ", decimals, percent);
}

static struct number_text value_text(const struct text_layout *layout, const struct cost sides[SIDES])
{
	return report_value(layout->report, cost_change(sides).value);
}

static struct number_text calls_text(const struct cost sides[SIDES])
{
	return text_thousands(cost_change(sides).calls);
}

static void put_name(const struct text_layout *layout, const struct graph_row *row, bool with_rank)
{
	text_put(row->function->name, layout->out);
	if (with_rank)
		fprintf(layout->out, " [%u]", row->rank);
	if (layout->options.libs) {
		put_repeated(layout, ' ', 2);
		text_put(row->function->file, layout->out);
	}
	fputc('\n', layout->out);
}

static void put_title(const struct text_layout *layout, const char *title)
{
	fputc('\n', layout->out);
	put_repeated(layout, '-', 70);
	fprintf(layout->out, "\n%s\n", title);
}

/* Writes the list of own costs or, if `is_self` is false, of cumulative ones. */
static void put_list(const struct text_layout *layout, bool is_self, const uint32_t *functions)
{
	double least_percent = is_self ? 0.01 : 1;

	if (layout->options.is_relative)
		put_title(layout, is_self ? "Flat profile (self different entries only)"
					  : "Flat profile (cumulatively different entries only)");
	else
		put_title(layout,
			  is_self ? "Flat profile (self >= 0.01%)" : "Flat profile (cumulative >= 1%)");
	fprintf(layout->out, "\n%s  ", layout->percent_title);
	put_cell(layout, layout->value_width, is_self ? "Self" : "Total");
	if (layout->options.calls)
		put_cell(layout, layout->count_width, "Calls");
	if (layout->options.paths)
		put_cell(layout, layout->count_width, "Paths");
	fputs("Function\n", layout->out);

	for (uint32_t i = 0; i < layout->graph->shown.count; i++) {
		const struct graph_row *row = &layout->graph->rows[functions[i]];
		const struct cost *sides = is_self ? row->self : row->total;
		double percent = graph_percent(layout->graph, sides);

		/* Such a function is in the graph only because it has edges. */
		if (!cost_change(row->total).value && !cost_change(sides).value)
			continue;
		put_percent(layout, sides, is_self ? 2 : 1);
		put_cell(layout, layout->value_width, value_text(layout, sides).text);
		if (layout->options.calls)
			put_cell(layout, layout->count_width, calls_text(sides).text);
		if (layout->options.paths)
			put_cell(layout, layout->count_width,
				 paths_text(layout, row->paths, row->empty_paths).text);
		put_name(layout, row, true);
		/* igprof ends the list at the first function that has shrunk since the baseline. */
		if (!layout->options.igprof)
			percent = fabs(percent);
		if (!cost_change(sides).value || (!layout->options.is_relative && percent < least_percent))
			break;
	}
	fputc('\n', layout->out);
}

static void put_edge(const struct text_layout *layout, const struct graph_edge *edge,
		     enum direction direction)
{
	const struct graph_row *other = graph_edge_end(layout->graph, edge, direction);
	/* As in gprof, counted calls are a part of all calls of the callee. */
	const struct graph_row *called =
		layout->graph->has_counted_calls ? &layout->graph->rows[edge->callee] : other;

	put_repeated(layout, ' ', 8);
	put_percent(layout, edge->sides, 1);
	put_repeated(layout, '.', layout->value_width);
	put_repeated(layout, ' ', 2);
	put_fraction(layout, layout->value_width, value_text(layout, edge->sides).text,
		     value_text(layout, other->total).text);
	if (layout->options.calls)
		put_fraction(layout, layout->count_width, calls_text(edge->sides).text,
			     calls_text(called->total).text);
	if (layout->options.paths)
		put_fraction(layout, layout->count_width,
			     paths_text(layout, edge->paths, edge->empty_paths).text,
			     paths_text(layout, other->paths, other->empty_paths).text);
	put_repeated(layout, ' ', 2);
	put_name(layout, other, true);
}

static void put_block_head(const struct text_layout *layout, const struct graph_row *row)
{
	int width = 34 + 3 * layout->value_width +
		    (layout->options.calls + layout->options.paths) * (2 * layout->count_width + 5);

	fputc('\n', layout->out);
	for (int i = 0; i < (width + 1) / 2; i++)
		fputs_unlocked("- ", layout->out);
	fputc('\n', layout->out);
	if (row->rank % 10 != 1)
		return;
	fprintf(layout->out, "Rank    %s  ", layout->percent_title);
	put_cell(layout, layout->value_width, "Self");
	put_fraction(layout, layout->value_width, "Self", "Children");
	if (layout->options.calls)
		put_fraction(layout, layout->count_width, "Calls", "Total");
	if (layout->options.paths)
		put_fraction(layout, layout->count_width, "Paths", "Total");
	fputs("Function\n", layout->out);
}

static void put_own_count(const struct text_layout *layout, struct number_text count)
{
	put_cell(layout, layout->count_width, count.text);
	put_repeated(layout, ' ', layout->count_width + 3);
}

static void put_block(const struct text_layout *layout, const struct graph_row *row)
{
	put_block_head(layout, row);
	for (uint32_t i = 0; i < row->edge_counts[TO_CALLERS]; i++)
		put_edge(layout, graph_edge_at(layout->graph, row, TO_CALLERS, i), TO_CALLERS);
	put_repeated(layout, ' ', 8 - fprintf(layout->out, "[%u]", row->rank));
	put_percent(layout, row->total, 1);
	put_cell(layout, layout->value_width, value_text(layout, row->total).text);
	put_fraction(layout, layout->value_width, value_text(layout, row->self).text,
		     report_value(layout->report, row->kids).text);
	if (layout->options.calls)
		put_own_count(layout, calls_text(row->total));
	if (layout->options.paths)
		put_own_count(layout, paths_text(layout, row->paths, row->empty_paths));
	put_name(layout, row, false);
	for (uint32_t i = 0; i < row->edge_counts[TO_CALLEES]; i++)
		put_edge(layout, graph_edge_at(layout->graph, row, TO_CALLEES, i), TO_CALLEES);
}

static int widest(int width, struct number_text number)
{
	return (int)strlen(number.text) > width ? (int)strlen(number.text) : width;
}

static int text_write(const struct report *report, struct output *out, struct error *err)
{
	const struct counter *counter = &report->view->counter;
	struct graph graph;
	struct text_layout layout = { .out = out->stream,
				      .graph = &graph,
				      .report = report,
				      .options = *report->options,
				      .percent_title = report->options->is_relative ? "delta %" : "% total" };

	if (!layout.options.calls)
		graph_build(&graph, report->view, layout.options.is_relative);
	else if (call_counts_build_graph(&graph, report, err) < 0) {
		graph_free(&graph);
		return -1;
	}
	layout.options.calls |= string_starts(counter->name, "MEM_") || string_starts(counter->name, "MMAP_");
	bool in_seconds = report_tick_period(counter) > 0;
	layout.count_width = widest(8, report_value(report, graph.total.value));
	if (!in_seconds)
		layout.count_width = widest(layout.count_width, text_thousands(graph.total.calls));
	layout.value_width = layout.count_width + in_seconds;
	for (uint32_t i = 0; graph.has_counted_calls && i < graph.shown.count; i++)
		layout.count_width =
			widest(layout.count_width, calls_text(graph.rows[graph.shown.items[i]].total));

	text_put_line("Counter: ", counter->name, layout.out);
	report_notes(report, "", layout.out);
	put_list(&layout, false, graph.shown.items);

	uint32_t *by_self = graph_sorted_functions(&graph, graph_compare_selves, graph.rows);
	put_list(&layout, true, by_self);
	free(by_self);

	put_title(&layout, "Call tree profile (cumulative)");
	for (uint32_t i = 0; i < graph.shown.count; i++) {
		progress_count(i, graph.shown.count);
		put_block(&layout, &graph.rows[graph.shown.items[i]]);
	}
	graph_free(&graph);
	return 0;
}

const struct format text_format = {
	.option = { "--text", "-t",
		    .help = "flat lists and call graph, as igprof prints them (the default)" },
	.write = text_write,
	.output = OUTPUT_TEXT_WITH_NOTES,
};
