/* The functions in a flame graph whose names hold a text, whether or not they are wide enough to be drawn.
 * share/flame.js fetches this page for the share that it states. */
#include "navigator/data/matches.h"
#include "navigator/widgets/branch_page.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/paging.h"

static void write_table(const struct page *page, const struct matches *matches, const struct branch *top,
			const struct paging *paging)
{
	html_printf(page->out, "<table class=\"matches\">\n<thead><tr><th>Share %%</th><th>Cumulative</th>");
	cell_change_heading(page, "Change");
	html_printf(page->out, "<th class=\"name\">Function</th></tr></thead>\n<tbody>\n");
	for (uint32_t i = paging->start; i < paging->end; i++) {
		html_printf(page->out, "<tr>");
		cells_cost(page, matches->all.items[i].total, top->total);
		cell_name(page, matches->all.items[i].row, page_search(page));
		html_printf(page->out, "</tr>\n");
	}
	html_printf(page->out, "</tbody>\n</table>\n");
}

static int write_matches(struct page *page, struct branches *branches, uint32_t top, struct error *err)
{
	const struct branch *branch = &branches->all.items[top];
	struct matches matches;
	struct paging paging;
	matches_find(&matches, branches, top, page_search(page));
	const int rc = paging_read(&paging, page, matches.all.count, err);
	if (rc == 0) {
		layout_lead(
			page,
			"The names that contain “%s” are in <span id=\"matched\">%.2f</span>%% of the flame "
			"graph’s width: %s of %s.",
			page_search(page), branch->width > 0 ? 100 * matches.any.width / branch->width : 0,
			format_amount(&page->view->counter, matches.any.total[SIDE_RUN].value).text,
			format_amount(&page->view->counter, branch->total[SIDE_RUN].value).text);
		paging_write(&paging, page);
		layout_lead_end(page);
		branch_write_trail(page, branches, top);
		if (matches.all.count)
			write_table(page, &matches, branch, &paging);
	}
	array_free(&matches.all);
	return rc;
}

static int write_page(struct page *page, struct error *err)
{
	return branch_page_write(page, "Matches in the flame graph", write_matches, err);
}

/* Without a search there is nothing to list, so an export has no such page. */
static bool has_search(const struct page *page, const struct page_type *type __attribute__((unused)))
{
	return page->target.values[PARAMETER_SEARCH];
}

const struct page_type matches_page = { "matches", write_page, PAGE_NEEDS_TREE | PAGE_TAKES_FUNCTION,
					.has_content = has_search };
