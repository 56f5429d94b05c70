/* text.c - the flat lists and the call graph. Scripts read this, so every space is where igprof puts it. */
#include <math.h>
#include <string.h>

#include "analyse/base/progress.h"
#include "analyse/driver/format.h"
#include "analyse/model/graph.h"

struct page {
	FILE *out;
	const struct graph *graph;
	const struct report *report;
	struct report_options options;
	int value_width, count_width;
	const char *percent_title;
};

/* These three do what printf() would do, several times faster; most of a report is their output. */
static void put_repeated(const struct page *page, char c, int count)
{
	while (count-- > 0)
		putc_unlocked(c, page->out);
}

static void put_cell(const struct page *page, int width, const char *text)
{
	put_repeated(page, ' ', width - (int)strlen(text));
	fputs_unlocked(text, page->out);
	put_repeated(page, ' ', 2);
}

static void put_fraction(const struct page *page, int width, const char *part, const char *whole)
{
	put_repeated(page, ' ', width - (int)strlen(part));
	fputs_unlocked(part, page->out);
	fputs_unlocked(" / ", page->out);
	fputs_unlocked(whole, page->out);
	put_repeated(page, ' ', width - (int)strlen(whole));
	put_repeated(page, ' ', 2);
}

static void put_percent(const struct page *page, const struct cost sides[SIDES], int decimals)
{
	float percent = graph_percent(page->graph, sides);

	if (isnan(percent) && !page->options.igprof && !cost_change(sides).value)
		percent = 0;
	if (isnan(percent))
		put_cell(page, 7, "new");
	else
		fprintf(page->out, "%7.*f  ", decimals, percent);
}

static struct number_text value_text(const struct page *page, const struct cost sides[SIDES])
{
	return report_value(page->report, cost_change(sides).value);
}

static struct number_text calls_text(const struct cost sides[SIDES])
{
	return text_thousands(cost_change(sides).calls);
}

static void put_name(const struct page *page, const struct graph_row *row, bool with_rank)
{
	text_put(row->function->name, page->out);
	if (with_rank)
		fprintf(page->out, " [%u]", row->rank);
	if (page->options.libs) {
		put_repeated(page, ' ', 2);
		text_put(row->function->file, page->out);
	}
	fputc('\n', page->out);
}

static void put_title(const struct page *page, const char *title)
{
	fputc('\n', page->out);
	put_repeated(page, '-', 70);
	fprintf(page->out, "\n%s\n", title);
}

static const struct list {
	const char *title, *relative_title, *column;
	size_t cost; /* its offset in a row */
	int decimals;
	double least_percent;
} cumulative_list = { "cumulative >= 1%",
		      "cumulatively different entries only",
		      "Total",
		      offsetof(struct graph_row, total),
		      1,
		      1 },
  self_list = {
	  "self >= 0.01%", "self different entries only", "Self", offsetof(struct graph_row, self), 2, 0.01
  };

static void put_list(const struct page *page, const struct list *list, const uint32_t *functions)
{
	char title[64];

	snprintf(title, sizeof(title), "Flat profile (%s)",
		 page->options.is_relative ? list->relative_title : list->title);
	put_title(page, title);
	fprintf(page->out, "\n%s  ", page->percent_title);
	put_cell(page, page->value_width, list->column);
	if (page->options.calls)
		put_cell(page, page->count_width, "Calls");
	if (page->options.paths)
		put_cell(page, page->count_width, "Paths");
	fputs("Function\n", page->out);

	for (uint32_t i = 0; i < page->graph->shown.count; i++) {
		const struct graph_row *row = &page->graph->rows[functions[i]];
		const struct cost *sides = (const struct cost *)((const char *)row + list->cost);
		double percent = graph_percent(page->graph, sides);

		/* A row that is there only for its edges. */
		if (!cost_change(row->total).value && !cost_change(sides).value)
			continue;
		put_percent(page, sides, list->decimals);
		put_cell(page, page->value_width, value_text(page, sides).text);
		if (page->options.calls)
			put_cell(page, page->count_width, calls_text(sides).text);
		if (page->options.paths)
			put_cell(page, page->count_width, text_thousands(row->paths).text);
		put_name(page, row, true);
		/* igprof ends the list at the first function that has shrunk since the baseline. */
		if (!page->options.igprof)
			percent = fabs(percent);
		if (!cost_change(sides).value ||
		    (!page->options.is_relative && percent < list->least_percent))
			break;
	}
	fputc('\n', page->out);
}

static void put_edge(const struct page *page, const struct graph_edge *edge, uint32_t other_function)
{
	const struct graph_row *other = &page->graph->rows[other_function];

	put_repeated(page, ' ', 8);
	put_percent(page, edge->sides, 1);
	put_repeated(page, '.', page->value_width);
	put_repeated(page, ' ', 2);
	put_fraction(page, page->value_width, value_text(page, edge->sides).text,
		     value_text(page, other->total).text);
	if (page->options.calls)
		put_fraction(page, page->count_width, calls_text(edge->sides).text,
			     calls_text(other->total).text);
	if (page->options.paths)
		put_fraction(page, page->count_width, text_thousands(edge->paths).text,
			     text_thousands(other->paths).text);
	put_repeated(page, ' ', 2);
	put_name(page, other, true);
}

static void put_block_head(const struct page *page, const struct graph_row *row)
{
	int width = 34 + 3 * page->value_width +
		    (page->options.calls + page->options.paths) * (2 * page->count_width + 5);

	fputc('\n', page->out);
	for (int i = 0; i < (width + 1) / 2; i++)
		fputs_unlocked("- ", page->out);
	fputc('\n', page->out);
	if (row->rank % 10 != 1)
		return;
	fprintf(page->out, "Rank    %s  ", page->percent_title);
	put_cell(page, page->value_width, "Self");
	put_fraction(page, page->value_width, "Self", "Children");
	if (page->options.calls)
		put_fraction(page, page->count_width, "Calls", "Total");
	if (page->options.paths)
		put_fraction(page, page->count_width, "Paths", "Total");
	fputs("Function\n", page->out);
}

static void put_own_count(const struct page *page, struct number_text count)
{
	put_cell(page, page->count_width, count.text);
	put_repeated(page, ' ', page->count_width + 3);
}

static void put_block(const struct page *page, const struct graph_row *row)
{
	const struct graph_edge *edges = page->graph->edges.items;

	put_block_head(page, row);
	for (uint32_t i = 0; i < row->caller_count; i++)
		put_edge(page, &edges[row->callers[i]], edges[row->callers[i]].caller);
	put_repeated(page, ' ', 8 - fprintf(page->out, "[%u]", row->rank));
	put_percent(page, row->total, 1);
	put_cell(page, page->value_width, value_text(page, row->total).text);
	put_fraction(page, page->value_width, value_text(page, row->self).text,
		     report_value(page->report, row->kids).text);
	if (page->options.calls)
		put_own_count(page, calls_text(row->total));
	if (page->options.paths)
		put_own_count(page, text_thousands(row->paths));
	put_name(page, row, false);
	for (uint32_t i = 0; i < row->callee_count; i++)
		put_edge(page, &edges[row->callees[i]], edges[row->callees[i]].callee);
}

static int compare_self(const void *left, const void *right, void *context)
{
	const struct graph_row *rows = context, *a = &rows[*(const uint32_t *)left],
			       *b = &rows[*(const uint32_t *)right];

	return COMPARE(llabs(cost_change(b->self).value), llabs(cost_change(a->self).value))
		       ?: COMPARE(a->rank, b->rank);
}

static int widest(int width, struct number_text number)
{
	return (int)strlen(number.text) > width ? (int)strlen(number.text) : width;
}

static int text_write(const struct report *report, struct output *out, struct error *err)
{
	const struct counter *counter = &report->view->counter;
	struct graph graph;
	struct page page = { .out = out->stream,
			     .graph = &graph,
			     .report = report,
			     .options = *report->options,
			     .percent_title = report->options->is_relative ? "delta %" : "% total" };

	(void)err;
	graph_build(&graph, report->view, page.options.is_relative);
	page.options.calls |= string_starts(counter->name, "MEM_") || string_starts(counter->name, "MMAP_");
	bool in_seconds = report_tick_period(counter) > 0;
	page.count_width = widest(8, report_value(report, graph.total.value));
	if (!in_seconds)
		page.count_width = widest(page.count_width, text_thousands(graph.total.calls));
	page.value_width = page.count_width + in_seconds;

	fputs("Counter: ", page.out);
	text_put(counter->name, page.out);
	fputc('\n', page.out);
	report_notes(report, "", page.out);
	put_list(&page, &cumulative_list, graph.shown.items);

	uint32_t *by_self = allocate(graph.shown.count, sizeof(*by_self));
	memcpy(by_self, graph.shown.items, graph.shown.count * sizeof(*by_self));
	sort(by_self, graph.shown.count, sizeof(*by_self), compare_self, graph.rows);
	put_list(&page, &self_list, by_self);
	free(by_self);

	put_title(&page, "Call tree profile (cumulative)");
	for (uint32_t i = 0; i < graph.shown.count; i++) {
		progress_count(i, graph.shown.count);
		put_block(&page, &graph.rows[graph.shown.items[i]]);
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
