/* One function, with its callers above it and its callees below.
 * Scripts read this table by its headings, classes and the order of its cells, which are igprof's. */
#include "navigator/number.h"
#include "navigator/pages/pages.h"
#include "navigator/view/cells.h"
#include "navigator/view/layout.h"
#include "navigator/view/name.h"
#include "navigator/view/paging.h"

/* Lesser callers start out hidden, so that the function's own row is on the first screen. */
enum { CALLERS_ON_SHOW = 10 };

struct view {
	struct page *page;
	int64_t rank;
	bool found;
	int64_t callers, callees;
	int64_t rows_to_hide;
};

/* Each measure takes two cells: a part, then the function's cumulative whole. */
static void write_costs(const struct page *page, struct cost part, struct cost whole)
{
	cell_value(page->out, &page->summary, part.value);
	cell_value(page->out, &page->summary, whole.value);
	if (cells_have_calls(&page->summary)) {
		cell_count(page->out, part.calls);
		cell_count(page->out, whole.calls);
	}
	cell_count(page->out, part.paths);
	cell_count(page->out, whole.paths);
}

static void write_relative(const struct function *function, void *context)
{
	struct view *view = context;
	struct html *out = view->page->out;
	if (view->rows_to_hide > 0) {
		view->rows_to_hide--;
		html_printf(out, "<tr class=\"lesser\">");
	} else {
		html_printf(out, "<tr>");
	}
	cell_rank(out, function);
	cell_percent(out, function->percent, function->edge.value);
	write_costs(view->page, function->edge, function->cumulative);
	cell_name(out, function, "");
	html_printf(out, "</tr>\n");
}

static void write_own_row(const struct function *function, void *context)
{
	const struct view *view = context;
	struct html *out = view->page->out;
	html_printf(out, "<tr><td>[%lld]</td>", (long long)function->rank);
	cell_percent(out, function->percent, function->cumulative.value);
	write_costs(view->page, function->self, function->cumulative);
	cell_name(out, function, "");
	html_printf(out, "</tr>\n");
}

static void write_headings(const struct page *page)
{
	struct html *out = page->out;
	const bool calls = cells_have_calls(&page->summary);
	html_printf(out, "<thead>\n<tr><th rowspan=\"2\">Rank</th><th rowspan=\"2\">%% total</th>");
	cell_value_heading(out, &page->summary, "Counts", 2);
	if (calls)
		html_printf(out, "<th colspan=\"2\">Calls</th>");
	html_printf(
		out,
		"<th colspan=\"2\">Paths</th><th rowspan=\"2\" class=\"name\">Symbol name</th></tr>\n<tr>");
	for (int pair = 0; pair < (calls ? 2 : 1); pair++)
		html_printf(out, "<th>to / from this</th><th>Total</th>");
	html_printf(out, "<th>Including child / parent</th><th>Total</th></tr>\n</thead>\n");
}

static int write_table(struct view *view, struct window window, struct error *err)
{
	struct page *page = view->page;
	html_printf(page->out, "<table class=\"calls\">\n");
	write_headings(page);
	html_printf(page->out, "<tbody class=\"parents\">\n");
	if (functions_related(page->db, view->rank, RELATION_CALLERS, window, write_relative, view, err))
		return -1;
	html_printf(page->out, "</tbody>\n<tbody class=\"mainrow\">\n");
	if (functions_find(page->db, view->rank, write_own_row, view, err))
		return -1;
	html_printf(page->out, "</tbody>\n<tbody class=\"children\">\n");
	view->rows_to_hide = 0;
	if (functions_related(page->db, view->rank, RELATION_CALLEES, window, write_relative, view, err))
		return -1;
	html_printf(page->out, "</tbody>\n</table>\n");
	return 0;
}

static void begin_document(const struct function *function, void *context)
{
	struct view *view = context;
	view->found = true;
	layout_begin(view->page, &(struct layout){ .title = function->name });
}

static void write_title(const struct function *function, void *context)
{
	const struct page *page = ((const struct view *)context)->page;
	html_printf(page->out, "<h1 class=\"name\">");
	name_write(page->out, function->name, "");
	html_printf(page->out, "</h1>\n<dl class=\"facts\">");
	layout_fact(page, "Cumulative", figure_amount(&page->summary, function->cumulative.value).text);
	layout_fact(page, "Self", figure_amount(&page->summary, function->self.value).text);
	if (*function->file)
		layout_fact(page, "In", function->file);
	html_printf(page->out, "</dl>\n");
}

static void write_key(const struct view *view)
{
	html_printf(view->page->out,
		    "<p class=\"key\"><span class=\"parents\">%s %s above</span>"
		    " <span class=\"mainrow\">this function: self, then cumulative</span>"
		    " <span class=\"children\">%s %s below</span></p>\n",
		    figure_count(view->callers).text, view->callers == 1 ? "caller" : "callers",
		    figure_count(view->callees).text, view->callees == 1 ? "callee" : "callees");
	if (view->rows_to_hide > 0)
		html_printf(view->page->out,
			    "<label class=\"switch\"><input type=\"checkbox\" id=\"all-callers\"> %s more "
			    "%s</label>\n",
			    figure_count(view->rows_to_hide).text,
			    view->rows_to_hide == 1 ? "caller" : "callers");
}

static int write_page(struct page *page, const char *rank, struct error *err)
{
	struct view view = { .page = page };
	if (!number_parse(rank, INT64_MAX, &view.rank))
		return page_refuse(page, HTTP_BAD_REQUEST, err, "“%s” is not a rank.", rank);
	if (functions_find(page->db, view.rank, begin_document, &view, err))
		return -1;
	if (!view.found)
		return page_refuse(page, HTTP_NOT_FOUND, err, "No function has rank %s. This profile has %s.",
				   rank, figure_count(page->summary.functions).text);

	struct paging paging;
	if (functions_count_related(page->db, view.rank, RELATION_CALLERS, &view.callers, err) ||
	    functions_count_related(page->db, view.rank, RELATION_CALLEES, &view.callees, err) ||
	    paging_read(&paging, page, view.callers > view.callees ? view.callers : view.callees, "rank",
			err) ||
	    layout_summary(page, err) || functions_find(page->db, view.rank, write_title, &view, err))
		return -1;

	const struct window window = paging_window(&paging);
	const int64_t callers_left = view.callers - window.offset;
	view.rows_to_hide = (callers_left < window.limit ? callers_left : window.limit) - CALLERS_ON_SHOW;
	html_printf(page->out, "<div class=\"lead\">");
	write_key(&view);
	layout_name_switch(page);
	paging_write(&paging, page);
	html_printf(page->out, "</div>\n");

	if (write_table(&view, window, err))
		return -1;
	paging_write(&paging, page);
	layout_end(page);
	return 0;
}

int function_page(struct page *page, struct error *err)
{
	return write_page(page, page_parameter(page, "rank"), err);
}

int rank_page(struct page *page, struct error *err)
{
	return write_page(page, page->request->name, err);
}
