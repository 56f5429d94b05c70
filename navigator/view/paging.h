/* paging.h - cuts long tables into pages, chosen by the parameter `page`. */
#ifndef NAVIGATOR_VIEW_PAGING_H
#define NAVIGATOR_VIEW_PAGING_H

#include "navigator/data/functions.h"
#include "navigator/page.h"

struct paging {
	int64_t number, last; /* from 1; an empty table has one page */
	const char *kept_parameter;
};

/* Reads the request's page of a table with this many rows, and refuses one that does not exist.
 * The links to other pages will carry the request's `kept_parameter` along. */
int paging_read(struct paging *paging, struct page *page, int64_t rows, const char *kept_parameter,
		struct error *err);

struct window paging_window(const struct paging *paging);

/* Writes the links to the other pages, if there are any. */
void paging_write(const struct paging *paging, const struct page *page);

#endif
