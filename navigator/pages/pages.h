/* pages.h - the pages, for the table in routes.c. page.h has their contract. */
#ifndef NAVIGATOR_PAGES_PAGES_H
#define NAVIGATOR_PAGES_PAGES_H

#include "navigator/widgets/page.h"

/* Each is in the file of its name; the first two are in list.c. */
page_fn cumulative_page, self_page, function_page, path_page, tree_page, flame_page, graph_page, source_page,
	libraries_page, split_page, imbalance_page, heap_page, ratios_page;

/* ratios.c: writes the ratios of the page's function, if the run has any. */
page_fn ratios_write_function;

/* failure.c: needs no profile, so it cannot fail in its turn. */
void failure_page(struct page *page, const char *message);

/* assets.c: if a compiled-in file has this name, makes it the response and returns true. */
bool asset_respond(const char *name, struct response *response);

/* The names of those files, and NULL beyond the last. */
const char *asset_name(size_t index);

#endif
