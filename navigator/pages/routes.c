#include "navigator/pages/routes.h"

#include <string.h>

#include "navigator/base/number.h"
#include "navigator/data/range.h"
#include "navigator/pages/costless.h"
#include "navigator/widgets/job_news.h"
#include "navigator/widgets/layout.h"

/* All pages have their addresses in one folder, so a relative link is just a name and works under any prefix.
 * igprof's addresses work too: "", 0 and 1 are the first page, and any other number is the rank of a
 * function. */
static const struct page_type *find_type(struct target *target)
{
	int64_t rank = 0;
	if (!*target->page || number_parse(target->page, INT64_MAX, &rank)) {
		if (rank > 1) {
			target->values[PARAMETER_RANK] = target->page;
			target->values[PARAMETER_NAME] = NULL;
		}
		target->page = rank > 1 ? FUNCTION_PAGE : HOME_PAGE;
	}
	const struct page_type *const *type = page_types;
	while (*type && strcmp(target->page, (*type)->name) != 0)
		type++;
	return *type;
}

static int read_range(struct page *page, struct error *err)
{
	page->scope.since = page->target.values[PARAMETER_SINCE];
	page->scope.until = page->target.values[PARAMETER_UNTIL];
	if (!scope_has_range(&page->scope) ||
	    range_find(&(struct bin_range){ 0 }, page->run, &page->scope, err) == 0)
		return 0;
	page->failure = range_is_well_spelled(&page->scope) ? HTTP_NOT_FOUND : HTTP_BAD_REQUEST;
	return -1;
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
	return read_range(page, err);
}

static int take_slice(struct page *page, bool with_tree, struct error *err)
{
	if (!(page->slice = page_slice(page, page->scope.counter, with_tree, err)))
		return -1;
	page->view = &page->slice->view;
	return 0;
}

/* Leaves page->function NULL if the function has no cost here. */
static int find_by_name(struct page *page, struct error *err)
{
	const char *const *values = page->target.values;
	page->function =
		slice_find(page->slice, values[PARAMETER_NAME], values[PARAMETER_IN], values[PARAMETER_NTH]);
	if (costless_reject_namesake(page, err))
		return -1;
	if (page->function)
		return 0;
	/* Options of ipp-analyse such as --merge-libraries can take a function out of igprof's tables, but it
	 * is still in the call tree. */
	if (!page->slice->stacks && !store_why_no_tree(page->store, &page->scope))
		return take_slice(page, true, err) ? -1 : find_by_name(page, err);
	return 0;
}

static int find_function(struct page *page, struct error *err)
{
	const char *rank = page_parameter(page, PARAMETER_RANK);
	int64_t number;
	if (page->target.values[PARAMETER_NAME])
		return find_by_name(page, err);
	if (!*rank && !page_has_trait(page, PAGE_NEEDS_FUNCTION))
		return 0;
	if (!number_parse(rank, INT64_MAX, &number))
		return page_refuse(page, HTTP_BAD_REQUEST, err,
				   "This page needs a function’s name or rank, not “%s”.", rank);
	if (!(page->function = slice_find_rank(page->slice, number)))
		return page_refuse(page, HTTP_NOT_FOUND, err, "No function has rank %s. This profile has %u.",
				   rank, page->slice->graph.shown.count);
	return 0;
}

/* Against a baseline without a tree, only igprof's tables can show the change. */
static bool tree_serves(const struct page *page)
{
	const struct run *baseline = store_run(page->store, SIDE_BASELINE);
	return !store_why_no_tree(page->store, &page->scope) && (!baseline || baseline->has_tree);
}

/* A page whose counter has no figures for the range gets no slice, so it cannot show the whole run's. */
static int write_without_slice(struct page *page, const char *reason, struct error *err)
{
	if (page_has_trait(page, PAGE_NEEDS_NO_SLICE))
		return page->type->write(page, err);
	layout_begin(page, "Not known for a range");
	summary_write_lack(page, reason);
	return 0;
}

static int write_with_slice(struct page *page, struct error *err)
{
	const bool with_tree = page_has_trait(page, PAGE_NEEDS_TREE) ||
			       (page_has_trait(page, PAGE_WANTS_TREE) && tree_serves(page));
	if (take_slice(page, with_tree, err) ||
	    (page_has_trait(page, PAGE_NEEDS_FUNCTION | PAGE_TAKES_FUNCTION) && find_function(page, err)))
		return -1;

	const bool is_costless = page_has_trait(page, PAGE_NEEDS_FUNCTION | PAGE_TAKES_FUNCTION) &&
				 page->target.values[PARAMETER_NAME] && !page->function;
	/* Under another counter the same rank is another function, so the links of this page name the
	 * function instead. */
	const struct target named = page_target(page, page->type->name, page->function);
	if (!is_costless)
		memcpy(page->target.values, named.values, PARAMETER_COUNTER * sizeof *named.values);
	return (is_costless ? costless_write : page->type->write)(page, err);
}

static int write_page(struct page *page, struct error *err)
{
	if (strcmp(page->target.page, NEWS_PAGE) == 0) {
		job_news_write_always(page);
		return 0;
	}
	if (!(page->type = find_type(&page->target)))
		return page_refuse(page, HTTP_NOT_FOUND, err, "There is no page “%s”.", page->target.page);
	if (read_scope(page, err))
		return -1;
	const char *lack = store_why_no_range(page->store, &page->scope, page->strings);
	if (lack ? write_without_slice(page, lack, err) : write_with_slice(page, err))
		return -1;
	layout_end(page);
	name_hints_insert(page->hints, page->out, page->strings);
	return page->out->failed
		       ? error_set(err, "%s: this page is too large to show", database_name(page->run->db))
		       : 0;
}

/* This page stands in for one that could not be written. It needs no profile, so it cannot fail in its turn.
 */
static void write_failure(struct page *page, const char *message)
{
	page->function = NULL;
	/* If there is no slice, the scope may be what is wrong, so the links must not keep it. */
	if (!page->slice && page->run) {
		page->type = NULL;
		page->target = (struct target){ .page = "" };
		page->scope = (struct scope){ .counter = page->run->reported };
	}
	layout_begin(page, page->failure == HTTP_SERVER_ERROR ? "Cannot show this page" : "No such page");
	layout_message(page, message);
	layout_end(page);
}

static void drop_slices(void *page)
{
	page_drop_slices(page);
}

static void respond(struct page *page, struct error *err, struct response *response)
{
	*response = (struct response){ .status = HTTP_OK, .content_type = "text/html; charset=utf-8" };
	if (asset_respond(page->target.page, response))
		return;
	struct name_hints hints = { 0 };
	struct attempt_cleanup cleanup;
	attempt_push(&cleanup, drop_slices, page);
	page->hints = &hints;
	page->types = page_types;
	page->out = &response->body;
	page->strings = strings_create();
	if (!page->store || write_page(page, err)) {
		html_clear(&response->body);
		response->status = page->failure;
		write_failure(page, err->message);
	}
	name_hints_free(&hints);
	page->hints = NULL;
	attempt_pop();
	page_drop_slices(page);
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

struct request {
	struct store *store;
	const struct target *target;
	struct response *response;
	enum http_status failure; /* these two serve if there is no store */
	const char *message;
};

static void answer(void *context)
{
	const struct request *request = context;
	struct error err;
	if (request->store) {
		routes_respond(request->store, NULL, request->target, request->response);
		return;
	}
	error_set(&err, "%s", request->message);
	respond(&(struct page){ .target = *request->target, .failure = request->failure }, &err,
		request->response);
}

static void answer_with_all_memory(void *context)
{
	store_free_slices(((const struct request *)context)->store);
	answer(context);
}

static bool attempt_answer(enum attempt_pace pace, attempt_fn *work, struct request *request)
{
	const bool is_done = attempt_run(pace, work, request);
	if (!is_done)
		html_clear(&request->response->body);
	return is_done;
}

bool routes_attempt(struct store *store, enum attempt_pace pace, const struct target *target,
		    struct response *response)
{
	struct request request = { store, target, .response = response };
	if (attempt_answer(pace, answer, &request))
		return true;
	if (pace == ATTEMPT_QUICK)
		return false;
	if (!attempt_answer(ATTEMPT_ALONE, answer_with_all_memory, &request))
		routes_fail(
			HTTP_SERVER_ERROR,
			"The navigator ran out of memory while making this page. Smaller pages still work. "
			"For this one, start it with a higher limit on memory, or on a larger machine.",
			target, response);
	return true;
}

void routes_fail(enum http_status status, const char *message, const struct target *target,
		 struct response *response)
{
	if (!attempt_answer(ATTEMPT_QUICK, answer,
			    &(struct request){ NULL, target, response, status, message })) {
		response->status = HTTP_SERVER_ERROR;
		html_printf(&response->body, "The navigator is out of memory.\n");
	}
}
