#include "navigator/widgets/branch_page.h"

#include "analyse/base/names.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"

enum { TRAIL_STEPS = 5, TRAIL_NAME_WIDTH = 32 };

int branch_page_write(struct page *page, const char *title, branch_page_fn *write, struct error *err)
{
	if (page->slice->is_flat)
		return page_refuse(page, HTTP_NOT_FOUND, err, "%s",
				   store_why_no_tree(page->store, &page->scope));
	layout_begin(page, title);
	if (!page->slice->graph.shown.count ||
	    (!page->slice->is_growth && !page->slice->total[SIDE_RUN].value &&
	     !page->slice->total[SIDE_BASELINE].value)) {
		layout_message(page, "Nothing was recorded for this counter.");
		return 0;
	}
	struct branches branches;
	branches_init(&branches, page->slice, page->direction, page->function);
	const uint32_t top = branches_follow(&branches, page_parameter(page, PARAMETER_PATH));
	const int rc = top == NO_INDEX ? page_refuse(page, HTTP_NOT_FOUND, err,
						     "This profile has no such path of calls.")
				       : write(page, &branches, top, err);
	branches_free(&branches);
	return rc;
}

struct target branch_target(const struct page *page, const struct branches *branches, uint32_t index)
{
	char *path = branches_path(branches, index);
	const struct target target = target_with(link_turned(page, page->direction), PARAMETER_PATH,
						 strings_intern(page->strings, path));
	free(path);
	return target_with(target, PARAMETER_SEARCH, page->target.values[PARAMETER_SEARCH]);
}

static bool is_all(const struct page *page, const struct branch *branch)
{
	return branch->depth == 0 && !page->function;
}

void branch_write_name(const struct page *page, const struct branch *branch)
{
	if (is_all(page, branch))
		html_printf(page->out, "<a class=\"function\">all</a>");
	else
		link_function(page, branch->row, "");
}

static void write_step(const struct page *page, const struct branches *branches, uint32_t index,
		       unsigned steps)
{
	const struct branch *branch = &branches->all.items[index];
	if (index)
		write_step(page, branches, steps < TRAIL_STEPS ? branch->parent : 0, steps + 1);
	if (index)
		html_printf(page->out, " %s ", steps == TRAIL_STEPS && branch->parent ? "› … ›" : "›");
	link_write(page, branch_target(page, branches, index),
		   is_all(page, branch)
			   ? "all"
			   : name_shorten(branch->row->function->name, TRAIL_NAME_WIDTH, page->strings));
}

void branch_write_trail(const struct page *page, const struct branches *branches, uint32_t top)
{
	if (!top)
		return;
	html_printf(page->out, "<nav class=\"trail\" aria-label=\"The way here\">");
	write_step(page, branches, top, 1);
	html_printf(page->out, "</nav>\n");
}
