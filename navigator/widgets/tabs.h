/* tabs.h - the ways from one page to the others. Only pages that have something to show get a tab. */
#ifndef NAVIGATOR_WIDGETS_TABS_H
#define NAVIGATOR_WIDGETS_TABS_H

#include "navigator/widgets/page.h"

/* The page that splits cost by each facet, and what it calls one part. */
extern const struct split {
	const char *page, *tab, *part;
} splits[FACETS];

void tabs_write_profile(const struct page *page);
void tabs_write_function(const struct page *page);

/* The choice among libraries, threads and the other splits. */
void tabs_write_splits(const struct page *page);

#endif
