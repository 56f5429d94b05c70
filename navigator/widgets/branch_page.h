/* branch_page.h - what the pages of the hot path, the tree and the flame graph share. */
#ifndef NAVIGATOR_WIDGETS_BRANCH_PAGE_H
#define NAVIGATOR_WIDGETS_BRANCH_PAGE_H

#include "navigator/data/branches.h"
#include "navigator/widgets/page.h"

/* Writes the content of a page, starting at the branch `top`, to which the parameter `path` leads. */
typedef int branch_page_fn(struct page *page, struct branches *branches, uint32_t top, struct error *err);

/* Writes the whole page, and calls `write` for its content. */
int branch_page_write(struct page *page, const char *title, branch_page_fn *write, struct error *err);

/* The page's target, with this branch at its top. */
struct target branch_target(const struct page *page, const struct branches *branches, uint32_t index);

/* The function's name as a link, or "all" for the root of the whole profile. */
void branch_write_name(const struct page *page, const struct branch *branch);

/* Writes links to the branches on the way from the root to the top, unless the top is the root. */
void branch_write_trail(const struct page *page, const struct branches *branches, uint32_t top);

#endif
