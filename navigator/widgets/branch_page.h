/* branch_page.h - what the pages of the hot path, the tree and the flame graph share. */
#ifndef NAVIGATOR_WIDGETS_BRANCH_PAGE_H
#define NAVIGATOR_WIDGETS_BRANCH_PAGE_H

#include "navigator/data/branches.h"
#include "navigator/widgets/page.h"

/* Writes a page's matter, from the branch that the parameter `path` leads to. */
typedef int branch_page_fn(struct page *page, struct branches *branches, uint32_t top, struct error *err);

/* Writes the whole page around it. */
int branch_page_write(struct page *page, const char *title, branch_page_fn *write, struct error *err);

/* The page's target, with this branch at its top. */
struct target branch_target(const struct page *page, const struct branches *branches, uint32_t index);

/* The function's name as a link, or "all" for the root of the whole profile. */
void branch_write_name(const struct page *page, const struct branch *branch);

/* Writes the way from the root to the top, unless they are one. */
void branch_write_trail(const struct page *page, const struct branches *branches, uint32_t top);

#endif
