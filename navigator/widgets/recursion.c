#include "navigator/widgets/recursion.h"

#include "navigator/widgets/format_number.h"
#include "navigator/widgets/link.h"

/* Without recursion, the callers add up to the cumulative cost, and so do the self cost and the callees. */
static int64_t sum_calls(const struct page *page, enum direction direction)
{
	const struct graph_row *row = page->function;
	struct cost sum = { .value = direction == TO_CALLEES ? row->self[SIDE_RUN].value : 0 };
	for (uint32_t i = 0; i < row->edge_counts[direction]; i++)
		value_add(&sum, graph_edge_at(&page->slice->graph, row, direction, i)->sides[SIDE_RUN].value,
			  page->view->counter.combine);
	return sum.value;
}

void recursion_write_note(const struct page *page)
{
	const struct counter *counter = &page->view->counter;
	const int64_t total = page->function->total[SIDE_RUN].value, callers = sum_calls(page, TO_CALLERS),
		      callees = sum_calls(page, TO_CALLEES);
	if (counter->combine != COMBINE_SUM || (callers <= total && callees <= total))
		return;
	html_printf(
		page->out,
		"<p class=\"note recursion\">This function is recursive, so one stack can pass through "
		"several of its callers and callees. Its callers add up to %s, and its self cost and callees "
		"to %s, although its cumulative cost is %s.",
		format_amount(counter, callers).text, format_amount(counter, callees).text,
		format_amount(counter, total).text);
	const struct target tree =
		target_with(page_target(page, "tree", page->function), PARAMETER_DIRECTION, "up");
	if (!store_why_no_tree(page->store, &page->scope) && link_exists(page, &tree)) {
		html_printf(page->out, " ");
		link_write(page, tree, "The tree of its callers");
		html_printf(page->out, " counts each stack once.");
	}
	html_printf(page->out, "</p>\n");
}
