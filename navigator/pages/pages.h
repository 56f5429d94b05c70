/* pages.h - the list of all page types. */
#ifndef NAVIGATOR_PAGES_PAGES_H
#define NAVIGATOR_PAGES_PAGES_H

#include "navigator/widgets/page.h"

/* In the order of the tabs and of an export, up to a NULL. */
extern const struct page_type *const page_types[];

#endif
