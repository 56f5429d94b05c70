/* One function, with its callers above it and its callees below.
 * Scripts read this table by its headings, classes and the order of its cells, which are igprof's. */
#include "navigator/pages/ratios.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/paging.h"
#include "navigator/widgets/rank_chart.h"
#include "navigator/widgets/recursion.h"

/* Lesser callers start out hidden, so that the function's own row is on the first screen. */
enum { CALLERS_ON_SHOW = 10 };

/* The value, the calls and the paths each take two cells: a part, and then the cumulative whole of the
 * function. */
static void write_costs(const struct page *page, const struct cost part[SIDES], int64_t paths,
			const struct graph_row *function)
{
	cell_value(page, part[SIDE_RUN].value);
	cell_value(page, function->total[SIDE_RUN].value);
	cell_change(page, part);
	if (cells_have_calls(page->slice)) {
		cell_count(page, part[SIDE_RUN].calls);
		cell_count(page, function->total[SIDE_RUN].calls);
	}
	cell_count(page, paths);
	cell_count(page, slice_row_columns(page->slice, function, false).paths);
	cell_name(page, function, "");
	html_printf(page->out, "</tr>\n");
}

static void write_edge(const struct page *page, enum direction direction, uint32_t index, bool is_lesser)
{
	const struct graph_edge *edge = graph_edge_at(&page->slice->graph, page->function, direction, index);
	const struct graph_row *other = graph_edge_end(&page->slice->graph, edge, direction);
	const struct table_columns columns = slice_edge_columns(page->slice, edge);
	if (is_lesser)
		html_printf(page->out, "<tr class=\"lesser\">");
	else
		html_printf(page->out, "<tr>");
	cell_rank(page, other);
	cell_percent(page, columns.percent, edge->sides[SIDE_RUN].value);
	write_costs(page, edge->sides, columns.paths, other);
}

static void write_own_row(const struct page *page)
{
	const struct graph_row *row = page->function;
	html_printf(page->out, "<tr><td>[%u]</td>", row->rank);
	cell_percent(page, slice_row_columns(page->slice, row, false).percent, row->total[SIDE_RUN].value);
	write_costs(page, row->self, slice_row_columns(page->slice, row, true).paths, row);
}

static void write_headings(const struct page *page)
{
	struct html *out = page->out;
	const bool calls = cells_have_calls(page->slice);
	html_printf(out,
		    "<thead>\n<tr><th rowspan=\"2\">Rank</th><th rowspan=\"2\">%% total</th>"
		    "<th colspan=\"2\" data-unit=\"%s\">Counts</th>",
		    format_unit(&page->view->counter));
	if (page->view->has_baseline)
		html_printf(out, "<th rowspan=\"2\">Change to / from this</th>");
	if (calls)
		html_printf(out, "<th colspan=\"2\">Calls</th>");
	html_printf(
		out,
		"<th colspan=\"2\">Paths</th><th rowspan=\"2\" class=\"name\">Symbol name</th></tr>\n<tr>");
	for (int pair = 0; pair < (calls ? 2 : 1); pair++)
		html_printf(out, "<th>to / from this</th><th>Total</th>");
	html_printf(out, "<th>Including child / parent</th><th>Total</th></tr>\n</thead>\n");
}

static uint32_t end_on_page(const struct page *page, const struct paging *paging, enum direction direction)
{
	const uint32_t count = page->function->edge_counts[direction];
	return count < paging->start ? paging->start : count < paging->end ? count : paging->end;
}

static void write_table(const struct page *page, const struct paging *paging)
{
	html_printf(page->out, "<table class=\"calls\">\n");
	write_headings(page);
	html_printf(page->out, "<tbody class=\"parents\">\n");
	for (uint32_t i = end_on_page(page, paging, TO_CALLERS); i-- > paging->start;)
		write_edge(page, TO_CALLERS, i, i - paging->start >= CALLERS_ON_SHOW);
	html_printf(page->out, "</tbody>\n<tbody class=\"mainrow\">\n");
	write_own_row(page);
	html_printf(page->out, "</tbody>\n<tbody class=\"children\">\n");
	for (uint32_t i = paging->start; i < end_on_page(page, paging, TO_CALLEES); i++)
		write_edge(page, TO_CALLEES, i, false);
	html_printf(page->out, "</tbody>\n</table>\n");
}

static void write_key(const struct page *page, const struct paging *paging)
{
	const uint32_t callers = page->function->edge_counts[TO_CALLERS],
		       callees = page->function->edge_counts[TO_CALLEES];
	const int64_t hidden =
		(int64_t)end_on_page(page, paging, TO_CALLERS) - paging->start - CALLERS_ON_SHOW;
	html_printf(page->out,
		    "<div class=\"lead\"><p class=\"key\"><span class=\"parents\">%s %s above</span>"
		    " <span class=\"mainrow\">this function: self, then cumulative</span>"
		    " <span class=\"children\">%s %s below</span></p>\n",
		    format_count(callers).text, callers == 1 ? "caller" : "callers",
		    format_count(callees).text, callees == 1 ? "callee" : "callees");
	if (hidden > 0)
		html_printf(page->out,
			    "<label class=\"switch\"><input type=\"checkbox\" id=\"all-callers\"> %s more "
			    "%s</label>\n",
			    format_count(hidden).text, hidden == 1 ? "caller" : "callers");
	paging_write(paging, page);
	layout_lead_end(page);
}

static int write_page(struct page *page, struct error *err)
{
	const uint32_t callers = page->function->edge_counts[TO_CALLERS],
		       callees = page->function->edge_counts[TO_CALLEES];
	struct paging paging;
	if (paging_read(&paging, page, callers > callees ? callers : callees, err))
		return -1;
	layout_begin(page, "Callers and callees");
	if (ratios_write_function(page, err) || rank_chart_write(page, err))
		return -1;
	if (page->slice->is_flat) {
		layout_message(page, "Its callers and callees on this rank were not kept.");
	} else {
		recursion_write_note(page);
		write_key(page, &paging);
		write_table(page, &paging);
		paging_write(&paging, page);
	}
	return 0;
}

static void write_tab(const struct page *page, const struct page_type *type)
{
	link_choice(page, page_target(page, type->name, page->function),
		    page->slice->is_flat ? "Costs" : type->function_tab, page->type == type, NULL);
}

const struct page_type function_page = { FUNCTION_PAGE, write_page,
					 PAGE_NEEDS_FUNCTION | PAGE_EXPORTS_FUNCTIONS,
					 .function_tab = "Callers and callees",
					 .write_function_tab = write_tab };
