#include "navigator/pages/costless.h"

#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"

/* Sets the name and the role of `found` if the run, which may be NULL, has the function. */
static int find_in_run(const struct page *page, const struct run *run, struct function *found,
		       struct error *err)
{
	if (!run || !run->has_tree)
		return 0;
	struct query *query = database_select(run->db, "SELECT name, role FROM ipp_functions", NULL, err);
	while (query_next(query)) {
		if (slice_key_names(page->target.values[PARAMETER_NAME], query_text(query, 0))) {
			found->name = strings_intern(page->strings, query_text(query, 0));
			found->role = stacks_parse_role(query_text(query, 1));
		}
	}
	return query_end(query);
}

int costless_write(struct page *page, struct error *err)
{
	struct function function = { 0 };
	for (enum side side = 0; side < SIDES; side++)
		if (find_in_run(page, store_run(page->store, side), &function, err))
			return -1;
	if (!function.name)
		return page_refuse(page, HTTP_NOT_FOUND, err, "No function named “%s” has any %s here.",
				   page->target.values[PARAMETER_NAME], page->view->counter.name);

	layout_begin_named(page, "No cost", function.name);
	layout_lead(page, "This function has no %s%s.%s", page->view->counter.name,
		    scope_filters(&page->scope) ? " in this part of the run" : "",
		    function.role == ROLE_PROFILER ? " The profiler’s own cost is left out of all pages."
		    : view_folds_role(page->view, function.role)
			    ? " What an allocator hands out counts for the function that calls it."
			    : "");
	link_write(page, page_target(page, HOME_PAGE, NULL), "The functions that have some");
	layout_lead_end(page);
	return 0;
}
