/* tabs.h - the links from one page to the others, made from the list of page types. Only pages that have
 * something to show get a tab. */
#ifndef NAVIGATOR_WIDGETS_TABS_H
#define NAVIGATOR_WIDGETS_TABS_H

#include "navigator/widgets/page.h"

void tabs_write_profile(const struct page *page);
void tabs_write_function(const struct page *page);

/* Writes the choice among the pages that have PAGE_IS_SPLIT. */
void tabs_write_splits(const struct page *page);

/* For a type's write_tab(): writes its tab among those of the profile, with this target. */
void tabs_write_one(const struct page *page, const struct page_type *type, struct target target);

#endif
