/* The lists of all functions, by cumulative and by self cost.
 * Scripts read this table by its headings and the order of its cells, which are igprof's. */
#include <string.h>

#include "navigator/pages/pages.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/paging.h"

/* A fall from one row to the next of this many points of the total is marked. */
#define DROP_POINTS 5.0

struct list {
	struct page *page;
	bool is_self;
	const char *search;
	const struct row **rows;
	uint32_t count;
};

static struct measure measure_of(const struct list *list, const void *item)
{
	const struct row *row = *(const struct row *const *)item;
	return list->is_self ? row->self : row->total;
}

static int by_rank(const void *left, const void *right, void *unused __attribute__((unused)))
{
	return COMPARE(*(const struct row *const *)left, *(const struct row *const *)right);
}

static int by_value(const void *left, const void *right, void *list)
{
	return COMPARE(measure_of(list, right).value, measure_of(list, left).value)
		       ?: by_rank(left, right, NULL);
}

static int by_calls(const void *left, const void *right, void *list)
{
	return COMPARE(measure_of(list, right).calls, measure_of(list, left).calls)
		       ?: by_rank(left, right, NULL);
}

static int by_name(const void *left, const void *right, void *unused)
{
	return strcmp((*(const struct row *const *)left)->name, (*(const struct row *const *)right)->name)
		       ?: by_rank(left, right, unused);
}

static int choose_rows(struct list *list, struct error *err)
{
	static const struct {
		const char *name;
		int (*compare)(const void *, const void *, void *);
	} orders[] = {
		{ "rank", by_rank }, { "value", by_value }, { "calls", by_calls }, { "name", by_name }
	};
	const struct ranking *ranking = list->page->ranking;
	const char *library = list->page->target.values[PARAMETER_LIBRARY];
	const char *order = list->page->target.values[PARAMETER_SORT];

	list->rows = allocate(ranking->rows.count, sizeof(struct row *));
	for (uint32_t i = 0; i < ranking->rows.count; i++) {
		const struct row *row = &ranking->rows.items[list->is_self ? ranking->by_self[i] : i];
		if ((!library || strcmp(path_base(row->file), library) == 0) &&
		    (!*list->search || strcasestr(row->name, list->search)))
			list->rows[list->count++] = row;
	}
	for (size_t i = 0; order && i < LENGTH(orders); i++) {
		if (strcmp(order, orders[i].name) == 0) {
			sort(list->rows, list->count, sizeof(struct row *), orders[i].compare, list);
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
	const struct row *row = list->rows[index];
	const struct measure measure = measure_of(list, &row);
	const double drop = marks_drops && index ? list->rows[index - 1]->percent - row->percent : 0;
	if (drop >= DROP_POINTS)
		html_printf(page->out, "<tr class=\"drop\" title=\"%.*f points below the row before\">", 0,
			    drop);
	else
		html_printf(page->out, "<tr>");
	cell_rank(page, row);
	cell_percent(page, list->is_self ? ranking_percent(page->ranking, measure.value) : row->percent,
		     measure.value);
	cell_value(page, measure.value);
	cell_change(page, measure.value, measure.before);
	if (cells_have_calls(page->ranking))
		cell_count(page, measure.calls);
	cell_name(page, row, list->search);
	html_printf(page->out, "</tr>\n");
}

static void write_headings(const struct list *list)
{
	const struct page *page = list->page;
	struct html *out = page->out;
	html_printf(out, "<thead><tr><th>");
	cell_sorting(page, "Rank", "rank");
	html_printf(out, "</th><th>Total %%</th><th data-unit=\"%s\">", format_unit(&page->ranking->counter));
	cell_sorting(page, list->is_self ? "Self" : "Cumulative", page->ranking->compared ? "value" : NULL);
	if (page->ranking->compared) {
		html_printf(out, "</th><th>");
		cell_sorting(page, "Change", NULL);
	}
	if (cells_have_calls(page->ranking)) {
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
	const uint32_t count = list->count;
	if (*list->search || library) {
		layout_lead(page,
			    page_format(page, "%s %s%s%s%s.", format_count(count).text,
					count == 1 ? "name" : "names", library ? " in " : "", library ?: "",
					*list->search ? page_format(page, " contain%s “%s”",
								    count == 1 ? "s" : "", list->search)
						      : ""));
		link_write(page, target_to(&page->target, page->target.page, NULL), "Show all");
	} else if (!count) {
		layout_lead(page, "Nothing was recorded for this counter.");
	} else {
		layout_lead(
			page,
			page_format(
				page, "%s%s",
				list->is_self
					? "The cost of each function’s own code, without the functions that "
					  "it calls."
					: "The cost of each function together with everything that it calls.",
				marks_drops ? " ▼ marks a drop: the cost splits in a function above it."
				: page->ranking->compared ? " ~ marks a change that may be sampling noise."
							  : ""));
	}
	paging_write(paging, page);
	layout_lead_end(page);
}

static int write_list(struct list *list, struct error *err)
{
	struct page *page = list->page;
	struct paging paging;
	if (choose_rows(list, err) || paging_read(&paging, page, list->count, err))
		return -1;
	const bool marks_drops = !list->is_self && !page->ranking->compared && !page->ranking->relative &&
				 !page->target.values[PARAMETER_SORT] &&
				 list->count == page->ranking->rows.count;

	layout_begin(page, list->is_self ? "Functions by self cost" : "Functions by cumulative cost");
	write_lead(list, &paging, marks_drops);
	if (list->count) {
		html_printf(page->out, "<table class=\"list\">\n");
		write_headings(list);
		html_printf(page->out, "<tbody>\n");
		for (uint32_t i = paging.start; i < paging.end; i++)
			write_row(list, i, marks_drops);
		html_printf(page->out, "</tbody>\n</table>\n");
	}
	paging_write(&paging, page);
	layout_end(page);
	return 0;
}

static int list_page(struct page *page, bool is_self, struct error *err)
{
	struct list list = { .page = page,
			     .is_self = is_self,
			     .search = page_parameter(page, PARAMETER_SEARCH) };
	const int rc = write_list(&list, err);
	free(list.rows);
	return rc;
}

int cumulative_page(struct page *page, struct error *err)
{
	return list_page(page, false, err);
}

int self_page(struct page *page, struct error *err)
{
	return list_page(page, true, err);
}
