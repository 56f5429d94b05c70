/* One function, with its callers above it and its callees below.
 * Scripts read this table by its headings, classes and the order of its cells, which are igprof's. */
#include "navigator/pages/pages.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/paging.h"
#include "navigator/widgets/rank_chart.h"

/* Lesser callers start out hidden, so that the function's own row is on the first screen. */
enum { CALLERS_ON_SHOW = 10 };

/* Each measure takes two cells: a part, then the function's cumulative whole. */
static void write_costs(const struct page *page, struct measure part, struct measure whole)
{
	cell_value(page, part.value);
	cell_value(page, whole.value);
	cell_change(page, part.value, part.before);
	if (cells_have_calls(page->ranking)) {
		cell_count(page, part.calls);
		cell_count(page, whole.calls);
	}
	cell_count(page, part.paths);
	cell_count(page, whole.paths);
}

static void write_relative(const struct page *page, const struct edge *edge, bool is_lesser)
{
	const struct row *other = &page->ranking->rows.items[edge->to];
	if (is_lesser)
		html_printf(page->out, "<tr class=\"lesser\">");
	else
		html_printf(page->out, "<tr>");
	cell_rank(page, other);
	cell_percent(page, edge->percent, edge->cost.value);
	write_costs(page, edge->cost, other->total);
	cell_name(page, other, "");
	html_printf(page->out, "</tr>\n");
}

static void write_own_row(const struct page *page)
{
	const struct row *function = page->function;
	html_printf(page->out, "<tr><td>[%lld]</td>", (long long)function->rank);
	cell_percent(page, function->percent, function->total.value);
	write_costs(page, function->self, function->total);
	cell_name(page, function, "");
	html_printf(page->out, "</tr>\n");
}

static void write_headings(const struct page *page)
{
	struct html *out = page->out;
	const bool calls = cells_have_calls(page->ranking);
	html_printf(out,
		    "<thead>\n<tr><th rowspan=\"2\">Rank</th><th rowspan=\"2\">%% total</th>"
		    "<th colspan=\"2\" data-unit=\"%s\">Counts</th>",
		    format_unit(&page->ranking->counter));
	if (page->ranking->compared)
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
	const struct row *function = page->function;
	html_printf(page->out, "<table class=\"calls\">\n");
	write_headings(page);
	html_printf(page->out, "<tbody class=\"parents\">\n");
	for (uint32_t i = end_on_page(page, paging, TO_CALLERS); i-- > paging->start;)
		write_relative(page, &function->edges[TO_CALLERS][i], i - paging->start >= CALLERS_ON_SHOW);
	html_printf(page->out, "</tbody>\n<tbody class=\"mainrow\">\n");
	write_own_row(page);
	html_printf(page->out, "</tbody>\n<tbody class=\"children\">\n");
	for (uint32_t i = paging->start; i < end_on_page(page, paging, TO_CALLEES); i++)
		write_relative(page, &function->edges[TO_CALLEES][i], false);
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

int function_page(struct page *page, struct error *err)
{
	const uint32_t *counts = page->function->edge_counts;
	struct paging paging;
	if (paging_read(&paging, page,
			counts[counts[TO_CALLERS] > counts[TO_CALLEES] ? TO_CALLERS : TO_CALLEES], err))
		return -1;
	layout_begin(page, "Callers and callees");
	if (ratios_write_function(page, err) || rank_chart_write(page, err))
		return -1;
	if (page->ranking->is_flat) {
		layout_message(page, "Its callers and callees on this rank were not kept.");
	} else {
		write_key(page, &paging);
		write_table(page, &paging);
		paging_write(&paging, page);
	}
	layout_end(page);
	return 0;
}
