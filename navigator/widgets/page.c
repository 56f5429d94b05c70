#include "navigator/widgets/page.h"

const char *page_parameter(const struct page *page, enum parameter parameter)
{
	return page->target.values[parameter] ?: "";
}

const struct slice *page_slice(struct page *page, uint32_t counter, bool with_tree, struct error *err)
{
	struct scope scope = page->scope;
	scope.counter = counter;
	const char *lack = with_tree ? store_why_no_tree(page->store, &scope) : NULL;
	if (lack) {
		page_refuse(page, HTTP_NOT_FOUND, err, "%s", lack);
		return NULL;
	}
	const struct slice *slice = store_slice(page->store, &scope, with_tree, err);
	if (slice)
		*array_push(&page->slices) = slice;
	return slice;
}

struct target page_with_counter(const struct page *page, struct target target, uint32_t counter)
{
	return target_with(target, PARAMETER_COUNTER,
			   counter == page->run->reported ? NULL
							  : page->run->counters.items[counter].counter.name);
}
