/* paging.h - cuts long tables into pages, chosen by the parameter `page`. */
#ifndef NAVIGATOR_WIDGETS_PAGING_H
#define NAVIGATOR_WIDGETS_PAGING_H

#include "navigator/widgets/page.h"

struct paging {
	int64_t number, last; /* from 1; an empty table has one page */
	uint32_t start, end;  /* the rows on this page */
};

/* Reads the request's page of a table with this many rows, and refuses one that does not exist.
 * An export has one page, as long as its limit. */
int paging_read(struct paging *paging, struct page *page, uint32_t rows, struct error *err);

/* Writes the links to the other pages, if there are any. */
void paging_write(const struct paging *paging, const struct page *page);

#endif
