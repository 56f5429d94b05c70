/* The call tree, as nested <details>. Where a page stops, a link leads on; navigator.js fetches such a page
 * and puts its branches in the link's place. */
#include "navigator/base/number.h"
#include "navigator/widgets/branch_page.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"

/* Browsers flatten elements that are nested more than a few hundred deep. */
enum { MOST_BRANCHES = 500, MOST_EXPORTED_BRANCHES = 3000, DEEPEST = 120 };

/* A branch that has this part of the top's width starts out open. */
#define OPEN_SHARE 0.1

struct tree_writer {
	const struct page *page;
	const struct branches *branches;
	double open_width;
};

static void write_costs(const struct page *page, const struct cost total[SIDES], int64_t self)
{
	const struct view *view = page->view;
	const double percent = slice_percent(page->slice, total);
	html_printf(page->out,
		    "<span class=\"costs\"><span class=\"share\">%.2f<meter "
		    "value=\"%.3f\"></meter></span><span>%s</span>",
		    percent, percent / 100, format_amount(&view->counter, total[SIDE_RUN].value).text);
	if (view->has_baseline)
		html_printf(page->out, "<span class=\"change %s\">%s</span>", format_trend(view, total),
			    format_change(view, total).text);
	if (page->direction == TO_CALLEES)
		html_printf(page->out, "<span>%s</span>",
			    self ? format_amount(&view->counter, self).text : "");
	html_printf(page->out, "</span>");
}

static void write_branch(const struct tree_writer *tree, uint32_t index, uint32_t skipped, bool is_top);

static void write_children(const struct tree_writer *tree, uint32_t index, uint32_t skipped)
{
	const struct page *page = tree->page;
	const struct branch *branch = &tree->branches->all.items[index];
	const struct branch *children = &tree->branches->all.items[branch->first_child];
	uint32_t shown = skipped;
	for (; shown < branch->child_count && children[shown].is_shown; shown++)
		write_branch(tree, branch->first_child + shown, 0, false);
	if (shown == branch->child_count)
		return;

	struct cost rest[SIDES] = { 0 };
	for (uint32_t i = shown; i < branch->child_count; i++)
		values_add(rest, children[i].total, page->view->counter.combine);
	html_printf(page->out, "<div class=\"line more\">");
	write_costs(page, rest, 0);
	const char *text = page_format(page, "%s more%s", format_count(branch->child_count - shown).text,
				       page->export ? ", not exported" : "…");
	link_write(page,
		   target_with(branch_target(page, tree->branches, index), PARAMETER_FROM,
			       page_format(page, "%u", shown)),
		   text);
	html_printf(page->out, "</div>");
}

static void write_branch(const struct tree_writer *tree, uint32_t index, uint32_t skipped, bool is_top)
{
	const struct page *page = tree->page;
	const struct branch *branch = &tree->branches->all.items[index];
	if (!branch->child_count)
		html_printf(page->out, "<div class=\"line\">");
	else
		html_printf(page->out, "<details data-rank=\"%u\"%s><summary class=\"line\">",
			    branch->row->rank,
			    is_top || (page->direction == TO_CALLEES && branch->width >= tree->open_width)
				    ? " open"
				    : "");
	write_costs(page, branch->total, branch->self[SIDE_RUN].value);
	branch_write_name(page, branch);
	if (index || page->function)
		html_printf(page->out, " <small>%s</small>", cell_library(branch->row));
	if (!branch->child_count) {
		html_printf(page->out, "</div>\n");
		return;
	}
	html_printf(page->out, "</summary>\n");
	write_children(tree, index, skipped);
	html_printf(page->out, "</details>");
}

static int write_tree(struct page *page, struct branches *branches, uint32_t top, struct error *err)
{
	const char *from = page_parameter(page, PARAMETER_FROM);
	const bool down = page->direction == TO_CALLEES;
	int64_t skipped = 0;
	branches_expand(branches, top);
	if (*from && !number_parse(from, branches->all.items[top].child_count, &skipped))
		return page_refuse(page, HTTP_NOT_FOUND, err, "There is no branch “%s”.", from);
	branches_grow(branches,
		      (struct growth){ .top = top,
				       .skipped = (uint32_t)skipped,
				       .most = page->export ? MOST_EXPORTED_BRANCHES : MOST_BRANCHES,
				       .deepest = DEEPEST });

	layout_lead(page, "%s",
		    down ? "Each function with the functions that it calls, the largest first."
			 : "Each function with its callers, and how much of its cost came through each.");
	link_directions(page, "Top-down", "Bottom-up");
	layout_lead_end(page);
	branch_write_trail(page, branches, top);
	html_printf(page->out,
		    "<div class=\"tree%s%s\">\n<div class=\"line heading\"><span class=\"costs\"><span "
		    "class=\"share\">Total %%</span><span>Cost</span>",
		    page->view->has_baseline ? " compared" : "", down ? " down" : "");
	if (page->view->has_baseline)
		html_printf(page->out, "<span class=\"change\">Change</span>");
	if (down)
		html_printf(page->out, "<span>Self</span>");
	html_printf(page->out, "</span>Function</div>\n");
	write_branch(&(struct tree_writer){ page, branches, OPEN_SHARE * branches->all.items[top].width },
		     top, (uint32_t)skipped, true);
	html_printf(page->out, "</div>\n");
	return 0;
}

static int write_page(struct page *page, struct error *err)
{
	return branch_page_write(page, "Call tree", write_tree, err);
}

const struct page_type tree_page = { "tree",
				     write_page,
				     PAGE_NEEDS_TREE | PAGE_TAKES_FUNCTION | PAGE_TAKES_DIRECTION,
				     .tab = "Tree",
				     .function_tab = "Tree",
				     .key = "t" };
