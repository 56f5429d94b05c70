/* The lists of all functions, by cumulative and by self cost.
 * Scripts read this table by its headings and the order of its cells, which are igprof's. */
#include <string.h>

#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/paging.h"
#include "navigator/widgets/tabs.h"

/* A row is marked if its percentage is at least this many points below that of the row before. */
#define DROP_POINTS 5.0

enum order { BY_RANK, BY_VALUE, BY_CALLS, BY_NAME, ORDERS };

struct list {
	struct page *page;
	bool is_self;
	const char *search;
	enum order order;
	ARRAY(const struct graph_row *) rows;
};

static const struct cost *cost_of(const struct list *list, const struct graph_row *row)
{
	return list->is_self ? row->self : row->total;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct list *list = context;
	const struct graph_row *a = *(const struct graph_row *const *)left,
			       *b = *(const struct graph_row *const *)right;
	const struct cost x = cost_of(list, a)[SIDE_RUN], y = cost_of(list, b)[SIDE_RUN];
	const int order = list->order == BY_VALUE   ? COMPARE(y.value, x.value)
			  : list->order == BY_CALLS ? COMPARE(y.calls, x.calls)
			  : list->order == BY_NAME  ? strcmp(a->function->name, b->function->name)
						    : 0;
	return order ?: COMPARE(a->rank, b->rank);
}

static int choose_rows(struct list *list, struct error *err)
{
	static const char *const orders[ORDERS] = { "rank", "value", "calls", "name" };
	const struct slice *slice = list->page->slice;
	const char *library = list->page->target.values[PARAMETER_LIBRARY];
	const char *order = list->page->target.values[PARAMETER_SORT];

	list->rows.items = allocate(slice->graph.shown.count, sizeof(struct graph_row *));
	for (uint32_t i = 0; i < slice->graph.shown.count; i++) {
		const struct graph_row *row = slice_row(slice, i, list->is_self);
		if ((!library || strcmp(path_short(cell_library_path(row)), library) == 0) &&
		    (!*list->search || strcasestr(row->function->name, list->search)))
			list->rows.items[list->rows.count++] = row;
	}
	for (; order && list->order < ORDERS; list->order++) {
		if (strcmp(order, orders[list->order]) == 0) {
			sort(list->rows.items, list->rows.count, sizeof(struct graph_row *), compare_rows,
			     list);
			return 0;
		}
	}
	return order ? page_refuse(list->page, HTTP_BAD_REQUEST, err,
				   "A list is sorted by rank, value, calls or name, not by “%s”.", order)
		     : 0;
}

static void write_row(const struct list *list, uint32_t index, bool marks_drops)
{
	const struct page *page = list->page;
	const struct graph_row *row = list->rows.items[index];
	const struct cost *cost = cost_of(list, row);
	const double percent = slice_row_columns(page->slice, row, list->is_self).percent;
	const double drop =
		marks_drops && index
			? slice_row_columns(page->slice, list->rows.items[index - 1], false).percent - percent
			: 0;
	if (drop >= DROP_POINTS)
		html_printf(page->out, "<tr class=\"drop\" title=\"%.0f points below the row before\">",
			    drop);
	else
		html_printf(page->out, "<tr>");
	cell_rank(page, row);
	cell_percent(page, percent, cost[SIDE_RUN].value);
	cell_value(page, cost[SIDE_RUN].value);
	cell_change(page, cost);
	if (cells_have_calls(page->slice))
		cell_count(page, cost[SIDE_RUN].calls);
	cell_name(page, row, list->search);
	html_printf(page->out, "</tr>\n");
}

static void write_headings(const struct list *list)
{
	const struct page *page = list->page;
	struct html *out = page->out;
	html_printf(out, "<thead><tr><th>");
	cell_sorting(page, "Rank", "rank");
	html_printf(out, "</th><th>Total %%</th><th data-unit=\"%s\">", format_unit(&page->view->counter));
	cell_sorting(page, list->is_self ? "Self" : "Cumulative", page->view->has_baseline ? "value" : NULL);
	if (page->view->has_baseline) {
		html_printf(out, "</th><th>");
		cell_sorting(page, "Change", NULL);
	}
	if (cells_have_calls(page->slice)) {
		html_printf(out, "</th><th>");
		cell_sorting(page, "Calls", "calls");
	}
	html_printf(out, "</th><th class=\"name\">");
	cell_sorting(page, "Symbol name", "name");
	html_printf(out, "</th></tr></thead>\n");
}

static void write_lead(const struct list *list, const struct paging *paging, bool marks_drops)
{
	const struct page *page = list->page;
	const char *library = page->target.values[PARAMETER_LIBRARY];
	const uint32_t count = list->rows.count;
	if (*list->search || library) {
		layout_lead(page, "%s %s%s%s%s.", format_count(count).text, count == 1 ? "name" : "names",
			    library ? " in " : "", library ?: "",
			    *list->search ? page_format(page, " contain%s “%s”", count == 1 ? "s" : "",
							list->search)
					  : "");
		link_write(page,
			   target_with(page_target(page, page->target.page, NULL), PARAMETER_SORT,
				       page->target.values[PARAMETER_SORT]),
			   "Show all");
	} else if (!count) {
		layout_lead(page, "Nothing was recorded for this counter.");
	} else {
		layout_lead(page, "%s%s",
			    list->is_self
				    ? "The cost of each function’s own code, without the functions that "
				      "it calls."
				    : "The cost of each function together with everything that it calls.",
			    marks_drops ? " ▼ marks a drop: the cost splits in a function above it."
			    : page->view->has_baseline ? " ~ marks a change that may be sampling noise."
						       : "");
	}
	paging_write(paging, page);
	layout_lead_end(page);
}

static int write_list(struct list *list, struct error *err)
{
	struct page *page = list->page;
	struct paging paging;
	if (choose_rows(list, err) || paging_read(&paging, page, list->rows.count, err))
		return -1;
	const bool marks_drops = !list->is_self && !page->view->has_baseline &&
				 !page->slice->graph.is_relative && !page->target.values[PARAMETER_SORT] &&
				 list->rows.count == page->slice->graph.shown.count;

	layout_begin(page, list->is_self ? "Functions by self cost" : "Functions by cumulative cost");
	write_lead(list, &paging, marks_drops);
	if (list->rows.count) {
		html_printf(page->out, "<table class=\"list\">\n");
		write_headings(list);
		html_printf(page->out, "<tbody>\n");
		for (uint32_t i = paging.start; i < paging.end; i++)
			write_row(list, i, marks_drops);
		html_printf(page->out, "</tbody>\n</table>\n");
	}
	paging_write(&paging, page);
	return 0;
}

static int write_page(struct page *page, struct error *err)
{
	struct list list = { .page = page,
			     .is_self = page->type->variant == MEASURE_SELF,
			     .search = page_search(page) };
	const int rc = write_list(&list, err);
	array_free(&list.rows);
	return rc;
}

static void write_tab(const struct page *page, const struct page_type *type)
{
	struct target target = page_target(page, type->name, NULL);
	if (page_has_trait(page, PAGE_IS_LIST)) {
		target.values[PARAMETER_SEARCH] = page->target.values[PARAMETER_SEARCH];
		target.values[PARAMETER_LIBRARY] = page->target.values[PARAMETER_LIBRARY];
		target.values[PARAMETER_SORT] = page->target.values[PARAMETER_SORT];
	}
	tabs_write_one(page, type, target);
}

const struct page_type cumulative_page = { HOME_PAGE,
					   write_page,
					   PAGE_IS_LIST,
					   .tab = "Cumulative",
					   .key = "c",
					   .variant = MEASURE_CUMULATIVE,
					   .write_tab = write_tab };
const struct page_type self_page = { "self",
				     write_page,
				     PAGE_IS_LIST,
				     .tab = "Self",
				     .key = "s",
				     .variant = MEASURE_SELF,
				     .write_tab = write_tab };
