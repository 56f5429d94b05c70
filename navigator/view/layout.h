/* layout.h - the frame around every page. */
#ifndef NAVIGATOR_VIEW_LAYOUT_H
#define NAVIGATOR_VIEW_LAYOUT_H

#include "navigator/page.h"

struct layout {
	const char *title;
	const char *list;   /* the name of the list on show, or NULL */
	const char *search; /* the text in the search box, or NULL */
};

/* Opens the document and writes the bar on top. This reads nothing from the database. */
void layout_begin(const struct page *page, const struct layout *layout);
void layout_end(const struct page *page);

/* Writes the counter, its totals and the run's notes. Returns 0, or -1 with a message. */
int layout_summary(const struct page *page, struct error *err);

/* Writes one entry of a <dl class="facts">. */
void layout_fact(const struct page *page, const char *term, const char *value);

/* Writes the box to tick that unfolds all names on the page. */
void layout_name_switch(const struct page *page);

#endif
