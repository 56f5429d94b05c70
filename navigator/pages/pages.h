/* pages.h - the pages, for the table in routes.c. page.h has their contract. */
#ifndef NAVIGATOR_PAGES_PAGES_H
#define NAVIGATOR_PAGES_PAGES_H

#include "navigator/page.h"

/* list.c */
page_fn cumulative_page, self_page;

/* function.c: the rank is the parameter `rank` for the first, and the page's own name for the second. */
page_fn function_page, rank_page;

/* failure.c: reads nothing from the database, so it cannot fail in its turn. */
void failure_page(struct page *page, const char *message);

/* assets.c: if a compiled-in file has this name, makes it the response and returns true. */
bool asset_respond(const char *name, struct response *response);

#endif
