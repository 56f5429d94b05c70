#include "navigator/pages/routes.h"

#include <string.h>

#include "navigator/base/number.h"
#include "navigator/pages/pages.h"

enum need {
	NEEDS_TREE = 1,
	WANTS_TREE = 2, /* if there is one */
	NEEDS_FUNCTION = 4,
	TAKES_FUNCTION = 8,
};

/* All pages lie side by side, so a relative link is just a name and works under any prefix. */
static const struct route {
	const char *name;
	page_fn *write;
	unsigned needs;
} routes[] = {
	{ "cumulative", cumulative_page, 0 },
	{ "self", self_page, 0 },
	{ "function", function_page, NEEDS_FUNCTION },
	{ "path", path_page, WANTS_TREE | TAKES_FUNCTION },
	{ "tree", tree_page, NEEDS_TREE | TAKES_FUNCTION },
	{ "flame", flame_page, NEEDS_TREE | TAKES_FUNCTION },
	{ "graph", graph_page, NEEDS_FUNCTION },
	{ "source", source_page, NEEDS_TREE | TAKES_FUNCTION },
	{ "libraries", libraries_page, WANTS_TREE },
	{ "ranks", split_page, NEEDS_TREE | TAKES_FUNCTION },
	{ "processes", split_page, NEEDS_TREE | TAKES_FUNCTION },
	{ "threads", split_page, NEEDS_TREE | TAKES_FUNCTION },
	{ "regions", split_page, NEEDS_TREE | TAKES_FUNCTION },
	{ "states", split_page, NEEDS_TREE | TAKES_FUNCTION },
	{ "imbalance", imbalance_page, 0 },
	{ "heap", heap_page, 0 },
	{ "ratios", ratios_page, 0 },
};

/* igprof's addresses: "", 0 and 1 are the first list, and any other number is a rank. */
static const struct route *find_route(struct target *target)
{
	int64_t rank = 0;
	if (!*target->page || number_parse(target->page, INT64_MAX, &rank)) {
		if (rank > 1) {
			target->values[PARAMETER_RANK] = target->page;
			target->values[PARAMETER_NAME] = NULL;
		}
		target->page = rank > 1 ? "function" : "cumulative";
	}
	for (size_t i = 0; i < LENGTH(routes); i++)
		if (strcmp(target->page, routes[i].name) == 0)
			return &routes[i];
	return NULL;
}

static int read_scope(struct page *page, struct error *err)
{
	const char *counter = page->target.values[PARAMETER_COUNTER];
	page->scope.counter = counter ? run_find_counter(page->run, counter) : page->run->reported;
	if (page->scope.counter == NO_INDEX ||
	    (!page->run->has_tree && page->scope.counter != page->run->reported))
		return page_refuse(page, HTTP_NOT_FOUND, err, "This profile has no counter “%s”.", counter);
	for (enum facet facet = 0; facet < FACETS; facet++) {
		const char *value = page->scope.values[facet] = page->target.values[PARAMETER_FACETS + facet];
		if (value && !store_has_value(page->store, facet, value))
			return page_refuse(page, HTTP_NOT_FOUND, err, "This profile has no %s “%s”.",
					   parameter_names[PARAMETER_FACETS + facet], value);
	}
	const char *direction = page_parameter(page, PARAMETER_DIRECTION);
	if (*direction && strcmp(direction, "up") != 0 && strcmp(direction, "down") != 0)
		return page_refuse(page, HTTP_BAD_REQUEST, err, "The direction is up or down, not “%s”.",
				   direction);
	page->direction = strcmp(direction, "up") == 0 ? TO_CALLERS : TO_CALLEES;
	return 0;
}

static int take_slice(struct page *page, bool with_tree, struct error *err)
{
	if (!(page->slice = page_slice(page, page->scope.counter, with_tree, err)))
		return -1;
	page->ranking = &page->slice->ranking;
	return 0;
}

static int find_by_name(struct page *page, struct error *err)
{
	const char *const *values = page->target.values;
	page->function = ranking_find(page->ranking, values[PARAMETER_NAME], values[PARAMETER_IN],
				      values[PARAMETER_NTH]);
	if (page->function)
		return 0;
	/* The options of ipp-analyse can take a function out of its report, but not out of the tree. */
	if (!page->slice->stacks && !store_why_no_tree(page->store, &page->scope))
		return take_slice(page, true, err) ? -1 : find_by_name(page, err);
	return page_refuse(page, HTTP_NOT_FOUND, err, "No function named “%s” has any %s here.",
			   values[PARAMETER_NAME], page->ranking->counter.name);
}

static int find_function(struct page *page, unsigned needs, struct error *err)
{
	const char *rank = page_parameter(page, PARAMETER_RANK);
	int64_t number;
	if (page->target.values[PARAMETER_NAME])
		return find_by_name(page, err);
	if (!*rank && !(needs & NEEDS_FUNCTION))
		return 0;
	if (!number_parse(rank, INT64_MAX, &number))
		return page_refuse(page, HTTP_BAD_REQUEST, err,
				   "This page needs a function’s name or rank, not “%s”.", rank);
	if (!(page->function = ranking_find_rank(page->ranking, number)))
		return page_refuse(page, HTTP_NOT_FOUND, err, "No function has rank %s. This profile has %u.",
				   rank, page->ranking->rows.count);
	return 0;
}

/* Against a baseline without a tree, only igprof's tables can show the change. */
static bool tree_serves(const struct page *page)
{
	const struct run *baseline = store_run(page->store, SIDE_BASELINE);
	return !store_why_no_tree(page->store, &page->scope) && (!baseline || baseline->has_tree);
}

static int write_page(struct page *page, struct error *err)
{
	const struct route *route = find_route(&page->target);
	if (!route)
		return page_refuse(page, HTTP_NOT_FOUND, err, "There is no page “%s”.", page->target.page);
	if (read_scope(page, err))
		return -1;
	const bool with_tree =
		(route->needs & NEEDS_TREE) || ((route->needs & WANTS_TREE) && tree_serves(page));
	if (take_slice(page, with_tree, err) ||
	    ((route->needs & (NEEDS_FUNCTION | TAKES_FUNCTION)) && find_function(page, route->needs, err)))
		return -1;

	/* A rank means another function under another counter, so links go by name. */
	const struct target named = target_to(&page->target, route->name, page->function);
	memcpy(page->target.values, named.values, PARAMETER_COUNTER * sizeof *named.values);
	if (route->write(page, err))
		return -1;
	return page->out->failed
		       ? error_set(err, "%s: this page is too large to show", database_name(page->run->db))
		       : 0;
}

static void respond(struct page *page, struct error *err, struct response *response)
{
	*response = (struct response){ .status = HTTP_OK, .content_type = "text/html; charset=utf-8" };
	if (asset_respond(page->target.page, response))
		return;
	page->out = &response->body;
	page->strings = strings_create();
	if (!page->store || write_page(page, err)) {
		html_clear(&response->body);
		response->status = page->failure;
		failure_page(page, err->message);
	}
	for (uint32_t i = 0; i < page->slices.count; i++)
		store_drop(page->store, page->slices.items[i]);
	array_free(&page->slices);
	strings_destroy(page->strings);
}

void routes_respond(struct store *store, const struct export_index *export, const struct target *target,
		    struct response *response)
{
	struct page page = { .target = *target,
			     .export = export,
			     .store = store,
			     .run = store_run(store, SIDE_RUN),
			     .failure = HTTP_SERVER_ERROR };
	struct error err;
	respond(&page, &err, response);
}

void routes_fail(enum http_status status, const char *message, const struct target *target,
		 struct response *response)
{
	struct error err;
	error_set(&err, "%s", message);
	respond(&(struct page){ .target = *target, .failure = status }, &err, response);
}
