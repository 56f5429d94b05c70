/* recursion.h - explains why the calls of a recursive function add up to more than its cost. */
#ifndef NAVIGATOR_WIDGETS_RECURSION_H
#define NAVIGATOR_WIDGETS_RECURSION_H

#include "navigator/widgets/page.h"

/* Writes a note if that is so for the page's function, and otherwise nothing. */
void recursion_write_note(const struct page *page);

#endif
