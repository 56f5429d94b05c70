/* The hot path: it follows the costliest callee or caller until the cost splits or is spent. */
#include "navigator/widgets/branch_page.h"
#include "navigator/widgets/cells.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"

enum { MAX_STEPS = 1000, MAX_FORKS = 12 };

/* A recursive function keeps a little of the cost at each turn, so its path would be very long. The path ends
 * when less than one part in this many is left. */
enum { THIN_RATIO = 10 };

enum ending { GOES_ON, SPENT, SPLITS, THINS };

static enum ending judge(const struct branches *branches, uint32_t index, uint32_t top)
{
	const struct branch *all = branches->all.items, *branch = &all[index];
	if (!branch->child_count)
		return SPENT;
	const uint64_t next = cost_change_size(all[branch->first_child].total);
	/* The root of the whole profile is no function, so the path always leaves it. */
	if (index == 0 && branches->is_whole)
		return GOES_ON;
	/* Without a tree, the self cost is that of the function in all stacks, and not only on this path. */
	const uint64_t self = cost_change_size(branch->self),
		       whole = cost_change_size(branches->slice->stacks ? branch->total : branch->row->total);
	if (self >= next && self > whole / 2)
		return SPENT;
	if (next <= cost_change_size(branch->total) / 2)
		return SPLITS;
	const struct branch *first = &all[top == 0 && branches->is_whole ? all[0].first_child : top];
	return next < cost_change_size(first->total) / THIN_RATIO ||
			       branch->depth - all[top].depth >= MAX_STEPS
		       ? THINS
		       : GOES_ON;
}

static void write_cells(const struct page *page, const struct branch *branch, const struct branch *above)
{
	cells_cost(page, branch->total, page->slice->total);
	if (above && cost_change_size(above->total))
		html_printf(page->out, "<td>%.0f%%</td>",
			    100 * (double)cost_change_size(branch->total) /
				    (double)cost_change_size(above->total));
	else
		html_printf(page->out, "<td></td>");
	if (page->direction == TO_CALLEES)
		cell_amount(page, branch->self[SIDE_RUN].value);
	cell_name(page, branch->row, "");
}

static void write_headings(const struct page *page)
{
	html_printf(page->out, "<thead><tr><th>Step</th><th>Total %%</th><th>On this path</th>");
	cell_change_heading(page, "Change");
	html_printf(page->out, "<th>Of the step before</th>");
	if (page->direction == TO_CALLEES)
		html_printf(page->out, "<th>Self</th>");
	html_printf(page->out, "<th class=\"name\">Function</th></tr></thead>\n");
}

static struct number_text describe_cost(const struct page *page, const struct cost sides[SIDES])
{
	return page->view->has_baseline ? format_change(page->view, sides) : format_share(page->slice, sides);
}

/* Each step may lose almost half of the cost, so the verdict says how much of it has come this far. */
static const char *describe_end(const struct page *page, const struct branch *end)
{
	const char *arrived =
		page_format(page, "The path ends with %s", describe_cost(page, end->total).text);
	if (page->direction == TO_CALLERS || !page->slice->stacks)
		return page_format(page, "%s.", arrived);
	return page_format(page, "%s, of which %s is in that function’s own code.", arrived,
			   end->child_count ? describe_cost(page, end->self).text : "all");
}

static void write_verdict(const struct page *page, const struct branch *end, enum ending ending)
{
	const bool down = page->direction == TO_CALLEES;
	html_printf(page->out, "<p class=\"verdict\">The %s %s ",
		    page->view->has_baseline ? "change" : "cost",
		    ending == THINS    ? "has thinned out by"
		    : ending == SPLITS ? (down ? "splits in" : "comes from several callers of")
		    : down             ? "is spent in"
				       : "starts in");
	link_function(page, end->row, "");
	if (ending == SPLITS)
		html_printf(page->out, ": none of its %s %s has more than half",
			    format_count(end->child_count).text, down ? "callees" : "callers");
	html_printf(page->out, ". %s", describe_end(page, end));
	const struct target source = page_target(page, "source", end->row);
	if (down && page->run->has_source && link_exists(page, &source)) {
		html_printf(page->out, " ");
		link_write(page, source, "See its source");
	}
	html_printf(page->out, "</p>\n");
}

static void write_forks(const struct page *page, struct branches *branches, uint32_t end)
{
	const struct branch last = branches->all.items[end];
	if (!last.child_count)
		return;
	html_printf(page->out, "<tbody class=\"forks\">\n<tr><th colspan=\"7\">From there, %s %s</th></tr>\n",
		    last.child_count > MAX_FORKS ? page_format(page, "the %d largest of its", MAX_FORKS)
						 : "its",
		    page->direction == TO_CALLEES ? "callees" : "callers");
	for (uint32_t i = last.first_child;
	     i < last.first_child + last.child_count && i < last.first_child + MAX_FORKS; i++) {
		branches_expand(branches, i);
		const struct branch *fork = &branches->all.items[i];
		const struct target onward =
			page->export ? target_with(page_target(page, "path", fork->row), PARAMETER_DIRECTION,
						   page->target.values[PARAMETER_DIRECTION])
				     : branch_target(page, branches, i);
		html_printf(page->out, "<tr><td>");
		if (fork->child_count)
			link_choice(page, onward, "Follow", false, NULL);
		html_printf(page->out, "</td>");
		write_cells(page, fork, &last);
		html_printf(page->out, "</tr>\n");
	}
	html_printf(page->out, "</tbody>\n");
}

static int write_path(struct page *page, struct branches *branches, uint32_t top,
		      struct error *err __attribute__((unused)))
{
	enum ending ending;
	uint32_t end = top;
	for (;; end = branches->all.items[end].first_child) {
		branches_expand(branches, end);
		if ((ending = judge(branches, end, top)) != GOES_ON)
			break;
	}
	layout_lead(page, "Each step is the %s that has more than half of the %s of the step before.%s",
		    page->direction == TO_CALLEES ? "callee" : "caller",
		    page->view->has_baseline ? "change" : "cost",
		    page->slice->stacks ? ""
					: " This database has no call tree, so each cost is that "
					  "of the call in all stacks.");
	if (!page->function && page->slice->stacks)
		link_directions(page, "Down from the top", "Up from the largest self cost");
	layout_lead_end(page);
	branch_write_trail(page, branches, top);
	write_verdict(page, &branches->all.items[end], ending);

	html_printf(page->out, "<table class=\"path\">\n");
	write_headings(page);
	html_printf(page->out, "<tbody class=\"steps\">\n");
	for (uint32_t at = top, step = 0;; at = branches->all.items[at].first_child) {
		const struct branch *branch = &branches->all.items[at];
		if (at || page->function || at == end) {
			html_printf(page->out, "<tr class=\"%s\"><td>%u</td>", at == end ? "mainrow" : "step",
				    ++step);
			write_cells(page, branch, step > 1 ? &branches->all.items[branch->parent] : NULL);
			html_printf(page->out, "</tr>\n");
		}
		if (at == end)
			break;
	}
	html_printf(page->out, "</tbody>\n");
	write_forks(page, branches, end);
	html_printf(page->out, "</table>\n");
	return 0;
}

static int write_page(struct page *page, struct error *err)
{
	return branch_page_write(page, "Hot path", write_path, err);
}

static void write_function_tabs(const struct page *page, const struct page_type *type)
{
	const struct target down = page_target(page, type->name, page->function);
	link_choice(page, down, type->function_tab, page->type == type && page->direction == TO_CALLEES,
		    type->key);
	link_choice(page, target_with(down, PARAMETER_DIRECTION, "up"), "Follow the callers ↑",
		    page->type == type && page->direction == TO_CALLERS, "u");
}

const struct page_type path_page = {
	"path",
	write_page,
	PAGE_WANTS_TREE | PAGE_TAKES_FUNCTION | PAGE_NEEDS_CALLS | PAGE_TAKES_DIRECTION |
		PAGE_EXPORTS_FUNCTIONS,
	.tab = "Hot path",
	.function_tab = "Follow the hot path ↓",
	.key = "h",
	.write_function_tab = write_function_tabs,
};
