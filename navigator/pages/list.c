/* The lists of all functions, by cumulative and by self cost.
 * Scripts read this table by its headings and the order of its cells, which are igprof's. */
#include "navigator/pages/pages.h"
#include "navigator/view/cells.h"
#include "navigator/view/layout.h"
#include "navigator/view/paging.h"

struct list_kind {
	const char *name, *title, *column, *meaning;
	enum function_order order;
};

struct list {
	const struct list_kind *kind;
	struct page *page;
	const char *search;
};

static void write_row(const struct function *function, void *context)
{
	const struct list *list = context;
	const struct summary *summary = &list->page->summary;
	struct html *out = list->page->out;

	struct cost cost = function->cumulative;
	double percent = function->percent;
	if (list->kind->order == ORDER_SELF) {
		cost = function->self;
		percent = summary->total ? 100 * (double)cost.value / (double)summary->total : 0;
	}
	html_printf(out, "<tr>");
	cell_rank(out, function);
	cell_percent(out, percent, cost.value);
	cell_value(out, summary, cost.value);
	if (cells_have_calls(summary))
		cell_count(out, cost.calls);
	cell_name(out, function, list->search);
	html_printf(out, "</tr>\n");
}

static int write_table(struct list *list, const struct paging *paging, struct error *err)
{
	struct page *page = list->page;
	html_printf(page->out, "<table class=\"list\">\n<thead><tr><th>Rank</th><th>Total %%</th>");
	cell_value_heading(page->out, &page->summary, list->kind->column, 1);
	if (cells_have_calls(&page->summary))
		html_printf(page->out, "<th>Calls</th>");
	html_printf(page->out, "<th class=\"name\">Symbol name</th></tr></thead>\n<tbody>\n");
	if (functions_list(page->db, list->kind->order, list->search, paging_window(paging), write_row, list,
			   err))
		return -1;
	html_printf(page->out, "</tbody>\n</table>\n");
	return 0;
}

static int list_page(struct page *page, const struct list_kind *kind, struct error *err)
{
	struct list list = { .kind = kind, .page = page, .search = page_parameter(page, "search") };
	const bool searching = *list.search;
	int64_t rows = page->summary.functions;
	struct paging paging;
	if ((searching && functions_count(page->db, list.search, &rows, err)) ||
	    paging_read(&paging, page, rows, "search", err))
		return -1;

	layout_begin(page,
		     &(struct layout){ .title = kind->title, .list = kind->name, .search = list.search });
	if (layout_summary(page, err))
		return -1;
	html_printf(page->out, "<h1>%s</h1>\n<div class=\"lead\"><p>", kind->title);
	if (searching)
		html_printf(page->out, "%s %s “%s”. <a href=\"%s\">Show all</a>", figure_count(rows).text,
			    rows == 1 ? "name contains" : "names contain", list.search, kind->name);
	else
		html_printf(page->out, "%s", rows ? kind->meaning : "Nothing was recorded for this counter.");
	html_printf(page->out, "</p>\n");
	layout_name_switch(page);
	paging_write(&paging, page);
	html_printf(page->out, "</div>\n");

	if (rows > 0 && write_table(&list, &paging, err))
		return -1;
	paging_write(&paging, page);
	layout_end(page);
	return 0;
}

int cumulative_page(struct page *page, struct error *err)
{
	static const struct list_kind kind = {
		.name = "cumulative",
		.title = "Functions by cumulative cost",
		.column = "Cumulative",
		.meaning = "The cost of each function together with everything that it calls.",
		.order = ORDER_CUMULATIVE,
	};
	return list_page(page, &kind, err);
}

int self_page(struct page *page, struct error *err)
{
	static const struct list_kind kind = {
		.name = "self",
		.title = "Functions by self cost",
		.column = "Self",
		.meaning = "The cost of each function's own code, without the functions that it calls.",
		.order = ORDER_SELF,
	};
	return list_page(page, &kind, err);
}
