#include "navigator/widgets/tabs.h"

#include <string.h>

#include "navigator/widgets/link.h"

/* On the page of a function, the keyboard shortcut goes to the function's tab of that type, if it has one,
 * and not to the profile's tab. */
void tabs_write_one(const struct page *page, const struct page_type *type, struct target target)
{
	link_choice(page, target, type->tab, type == page->type && !page->target.values[PARAMETER_NAME],
		    page->function && type->function_tab ? NULL : type->key);
}

/* The counters of one mode start alike, and a page that has one of them keeps it. */
static struct target tab_target(const struct page *page, const struct page_type *type)
{
	const struct target target = page_target(page, type->name, NULL);
	if (!type->counter || (page->view && strncmp(page->view->counter.name, type->counter,
						     strcspn(type->counter, "_") + 1) == 0))
		return target;
	return page_with_counter(page, target, run_find_counter(page->run, type->counter));
}

/* The tab "Split" leads to the first type that has PAGE_IS_SPLIT, and stands where the last of them would. */
void tabs_write_profile(const struct page *page)
{
	const struct page_type *first_split = NULL, *last_split = NULL, *type;
	for (size_t i = 0; (type = page->types[i]); i++) {
		if (type->traits & PAGE_IS_SPLIT) {
			first_split = first_split ?: type;
			last_split = type;
		}
	}
	html_printf(page->out, "<nav aria-label=\"Views of the profile\">");
	for (size_t i = 0; (type = page->types[i]); i++) {
		if (type == last_split)
			link_choice(page, page_target(page, first_split->name, NULL), "Split",
				    page_has_trait(page, PAGE_IS_SPLIT) && !page->function, NULL);
		if (!type->tab || (type->traits & PAGE_IS_SPLIT) || !page_offers(page, type))
			continue;
		if (type->write_tab)
			type->write_tab(page, type);
		else
			tabs_write_one(page, type, tab_target(page, type));
	}
	html_printf(page->out, "</nav>\n");
}

void tabs_write_function(const struct page *page)
{
	const struct page_type *type;
	html_printf(page->out, "<nav class=\"tabs\" aria-label=\"Views of this function\">");
	for (size_t i = 0; (type = page->types[i]); i++) {
		if (!type->function_tab || !page_offers(page, type))
			continue;
		if (type->write_function_tab)
			type->write_function_tab(page, type);
		else
			link_choice(page, page_target(page, type->name, page->function), type->function_tab,
				    type == page->type, type->key);
	}
	html_printf(page->out, "</nav>\n");
}

void tabs_write_splits(const struct page *page)
{
	const struct page_type *type;
	html_printf(page->out, "<nav class=\"tabs\" aria-label=\"Split by\">");
	for (size_t i = 0; (type = page->types[i]); i++)
		if ((type->traits & PAGE_IS_SPLIT) && page_offers(page, type))
			tabs_write_one(page, type, page_target(page, type->name, NULL));
	html_printf(page->out, "</nav>\n");
}
