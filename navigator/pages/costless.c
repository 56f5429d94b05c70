#include "navigator/pages/costless.h"

#include <string.h>

#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"

/* Sets the name and the role of `found` if the run or the baseline has the page's function. Unless `file` is
 * NULL, it must be in a binary of that base name. */
static int find_recorded(const struct page *page, const char *file, struct function *found, struct error *err)
{
	for (enum side side = 0; side < SIDES; side++) {
		const struct run *run = store_run(page->store, side);
		if (!run || !run->has_tree)
			continue;
		struct query *query =
			database_select(run->db, "SELECT name, role, file FROM ipp_functions", NULL, err);
		while (query_next(query)) {
			if (slice_key_names(page->target.values[PARAMETER_NAME], query_text(query, 0)) &&
			    (!file || strcmp(path_short(query_text(query, 2)), file) == 0)) {
				found->name = strings_intern(page->strings, query_text(query, 0));
				found->role = stacks_parse_role(query_text(query, 1));
			}
		}
		if (query_end(query))
			return -1;
	}
	return 0;
}

int costless_reject_namesake(struct page *page, struct error *err)
{
	const char *file = page->target.values[PARAMETER_IN];
	struct function meant = { 0 };
	if (!page->function || !file || strcmp(path_short(page->function->function->file), file) == 0)
		return 0;
	if (find_recorded(page, file, &meant, err))
		return -1;
	if (meant.name)
		page->function = NULL;
	return 0;
}

int costless_write(struct page *page, struct error *err)
{
	struct function function = { 0 };
	if (find_recorded(page, NULL, &function, err))
		return -1;
	if (!function.name)
		return page_refuse(page, HTTP_NOT_FOUND, err, "No function named “%s” has any %s here.",
				   page->target.values[PARAMETER_NAME], page->view->counter.name);

	layout_begin_named(page, "No cost", function.name);
	layout_lead(page, "This function has no %s%s.%s", page->view->counter.name,
		    scope_filters(&page->scope) || scope_has_range(&page->scope) ? " in this part of the run"
										 : "",
		    function.role == ROLE_PROFILER ? " The profiler’s own cost is left out of all pages."
		    : view_folds_role(page->view, function.role)
			    ? " What an allocator hands out counts for the function that calls it."
			    : "");
	link_write(page, page_target(page, HOME_PAGE, NULL), "The functions that have some");
	layout_lead_end(page);
	return 0;
}
