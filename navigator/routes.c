#include "navigator/routes.h"

#include <string.h>

#include "navigator/number.h"
#include "navigator/pages/pages.h"

/* All pages lie side by side, so a relative link is just a name and works under any prefix. */
static const struct route {
	const char *name;
	page_fn *write;
} routes[] = {
	{ "cumulative", cumulative_page },
	{ "self", self_page },
	{ "function", function_page },
	/* igprof's other names for the first list; any other number is a rank. */
	{ "", cumulative_page },
	{ "0", cumulative_page },
	{ "1", cumulative_page },
};

static page_fn *find_page(const char *name)
{
	for (size_t i = 0; i < sizeof routes / sizeof *routes; i++)
		if (strcmp(name, routes[i].name) == 0)
			return routes[i].write;
	int64_t rank;
	return number_parse(name, INT64_MAX, &rank) ? rank_page : NULL;
}

static int write_page(struct page *page, struct error *err)
{
	page_fn *write = find_page(page->request->name);
	if (!write)
		return page_refuse(page, HTTP_NOT_FOUND, err, "There is no page “%s”.", page->request->name);
	if (database_begin(page->db, err))
		return -1;
	/* The summary is read each time, since a new analysis may be piped into a database on show. */
	const int rc = profile_summary(page->db, &page->summary, err) ? -1 : write(page, err);
	database_end(page->db);
	if (rc == 0 && page->out->failed)
		return error_set(err, "%s: this page is too large to show", database_path(page->db));
	return rc;
}

void routes_respond(struct database *db, const struct request *request, struct response *response)
{
	*response = (struct response){ .status = HTTP_OK, .content_type = "text/html; charset=utf-8" };
	if (asset_respond(request->name, response))
		return;

	struct page page = {
		.request = request, .db = db, .out = &response->body, .failure = HTTP_SERVER_ERROR
	};
	struct error err;
	if (write_page(&page, &err)) {
		html_clear(&response->body);
		response->status = page.failure;
		failure_page(&page, err.message);
	}
}
