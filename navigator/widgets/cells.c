#include "navigator/widgets/cells.h"

#include <math.h>
#include <stdio.h>

#include "navigator/widgets/link.h"

/* What ipp-analyse -D stores as the percentage of a cost that the baseline lacks. */
#define PERCENT_NEW (-101.0)

bool cells_have_calls(const struct slice *slice)
{
	return !slice->is_flat &&
	       (slice->view.counter.method == METHOD_EXACT || slice->view.counter.unit == UNIT_BYTES);
}

void cell_value(const struct page *page, int64_t value)
{
	const struct counter *counter = &page->view->counter;
	if (counter->unit == UNIT_BYTES)
		html_printf(page->out, "<td title=\"%s\">", format_amount(counter, value).text);
	else
		html_printf(page->out, "<td>");
	html_printf(page->out, "%s</td>", format_value(counter, value).text);
}

void cell_amount(const struct page *page, int64_t value)
{
	html_printf(page->out, "<td>%s</td>", format_amount(&page->view->counter, value).text);
}

void cell_count(const struct page *page, int64_t count)
{
	html_printf(page->out, "<td>%s</td>", format_count(count).text);
}

void cell_percent(const struct page *page, double percent, int64_t value)
{
	if (percent == PERCENT_NEW && value > 0)
		html_printf(page->out, "<td class=\"share\">new</td>");
	else
		html_printf(page->out, "<td class=\"share\">%.2f<meter value=\"%.3f\"></meter></td>", percent,
			    fabs(percent) / 100);
}

void cells_cost(const struct page *page, const struct cost sides[SIDES], const struct cost whole[SIDES])
{
	const int64_t value = sides[SIDE_RUN].value;
	const int64_t all = page->slice->is_growth ? slice_whole(page->slice) : whole[SIDE_RUN].value;
	cell_percent(page, all ? 100 * (double)value / (double)all : 0, value);
	cell_amount(page, value);
	cell_change(page, sides);
}

void cell_change_heading(const struct page *page, const char *text)
{
	if (page->view->has_baseline)
		html_printf(page->out, "<th>%s</th>", text);
}

void cell_change(const struct page *page, const struct cost sides[SIDES])
{
	if (page->view->has_baseline)
		html_printf(page->out, "<td class=\"change %s\" title=\"was %s\">%s</td>",
			    format_trend(page->view, sides),
			    format_amount(&page->view->counter, sides[SIDE_BASELINE].value).text,
			    format_change(page->view, sides).text);
}

/* As in igprof, the address "7" is the page of the function with rank 7. The address "1" is the cumulative
 * list, so the link for rank 1 uses the parameter `rank`. */
void cell_rank(const struct page *page, const struct graph_row *row)
{
	char rank[sizeof "4294967295"];
	snprintf(rank, sizeof rank, "%u", row->rank);
	html_printf(page->out, "<td class=\"rank\">");
	link_write(page,
		   page->export ? page_target(page, FUNCTION_PAGE, row)
		   : row->rank > 1
			   ? page_target(page, rank, NULL)
			   : target_with(page_target(page, FUNCTION_PAGE, NULL), PARAMETER_RANK, rank),
		   rank);
	html_printf(page->out, "</td>");
}

const char *cell_library_path(const struct graph_row *row)
{
	const struct function *function = row->function;
	return function->file[0] == '<' && function->name[0] == '[' ? function->name : function->file;
}

const char *cell_library(const struct graph_row *row)
{
	return row->function->file[0] == '<' ? "" : path_short(row->function->file);
}

void cell_name(const struct page *page, const struct graph_row *row, const char *search)
{
	html_printf(page->out, "<td class=\"name\" data-file=\"%s\">", cell_library(row));
	link_function(page, row, search);
	html_printf(page->out, "</td>");
}

void cell_sorting(const struct page *page, const char *text, const char *sort)
{
	const bool is_current = string_compare(page->target.values[PARAMETER_SORT], sort) == 0;
	html_printf(page->out, "<a class=\"%s\"", is_current ? "sorted" : "sort");
	link_href(page, target_with(target_with(page->target, PARAMETER_PAGE, NULL), PARAMETER_SORT, sort));
	html_printf(page->out, ">%s</a>", text);
}
