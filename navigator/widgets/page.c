#include "navigator/widgets/page.h"

#include <ctype.h>
#include <string.h>

bool page_offers(const struct page *page, const struct page_type *type)
{
	return !((type->traits & PAGE_NEEDS_TREE) && store_why_no_tree(page->store, &page->scope)) &&
	       !((type->traits & PAGE_NEEDS_CALLS) && page->slice && page->slice->is_flat) &&
	       (!type->has_content || type->has_content(page, type));
}

bool page_has_trait(const struct page *page, enum page_trait trait)
{
	return page->type && (page->type->traits & trait);
}

struct target page_target(const struct page *page, const char *name, const struct graph_row *function)
{
	return target_to(&page->target, name, function ? slice_key(page->slice, function) : NULL);
}

struct target page_with_measure(const struct page *page, const struct page_type *type, enum measure measure)
{
	return target_with(page_target(page, type->name, NULL), PARAMETER_MEASURE,
			   measure ? measure_names[measure] : NULL);
}

int page_measure(struct page *page, enum measure *measure, struct error *err)
{
	const char *name = page->target.values[PARAMETER_MEASURE] ?: measure_names[MEASURE_SELF];
	for (*measure = 0; *measure < page->type->measures; ++*measure)
		if (string_compare(name, measure_names[*measure]) == 0)
			return 0;
	return page_refuse(
		page, HTTP_BAD_REQUEST, err, "The measure is %s, not “%s”.",
		page->type->measures > MEASURE_MPI ? "self, cumulative or mpi" : "self or cumulative", name);
}

const char *page_parameter(const struct page *page, enum parameter parameter)
{
	return page->target.values[parameter] ?: "";
}

const char *page_search(const struct page *page)
{
	const char *text = page_parameter(page, PARAMETER_SEARCH);
	while (isspace((unsigned char)*text))
		text++;
	size_t length = strlen(text);
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	return page_format(page, "%.*s", (int)length, text);
}

const struct slice *page_slice(struct page *page, uint32_t counter, bool with_tree, struct error *err)
{
	struct scope scope = page->scope;
	scope.counter = counter;
	return page_slice_in(page, &scope, with_tree, err);
}

static const struct slice *use_slice(struct page *page, const struct scope *scope, enum slice_need need,
				     struct error *err)
{
	const char *lack =
		need != NEED_ROWS || scope_filters(scope) > 1 ? store_why_no_tree(page->store, scope) : NULL;
	if (lack || (lack = store_why_no_range(page->store, scope, page->strings))) {
		page_refuse(page, HTTP_NOT_FOUND, err, "%s", lack);
		return NULL;
	}
	/* The room is made first, since a slice that is not in the list would never be dropped. */
	const void **kept = array_push(&page->slices);
	return *kept = store_slice(page->store, scope, need, err);
}

const struct slice *page_slice_in(struct page *page, const struct scope *scope, bool with_tree,
				  struct error *err)
{
	return use_slice(page, scope, with_tree ? NEED_TREE : NEED_ROWS, err);
}

const struct slice *page_holdings(struct page *page, const struct scope *scope, struct error *err)
{
	return use_slice(page, scope, NEED_HOLDINGS, err);
}

void page_drop_slices(struct page *page)
{
	for (uint32_t i = 0; i < page->slices.count; i++)
		if (page->slices.items[i])
			store_drop(page->store, page->slices.items[i]);
	array_free(&page->slices);
}

struct target page_with_counter(const struct page *page, struct target target, uint32_t counter)
{
	return target_with(target, PARAMETER_COUNTER,
			   counter == page->run->reported ? NULL
							  : page->run->counters.items[counter].counter.name);
}
