/* layout.h - the frame around every page. */
#ifndef NAVIGATOR_WIDGETS_LAYOUT_H
#define NAVIGATOR_WIDGETS_LAYOUT_H

#include "navigator/widgets/page.h"

/* What pages may load. A server adds that no other site may frame them. */
#define LAYOUT_POLICY                                                                                   \
	"default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self'; " \
	"form-action 'self'; base-uri 'none'"

/* Opens the document and writes all that is above a page's own matter: the bar on top and, if the page has a
 * slice, the summary, the notes and the heading, which for a function is its name and its tabs. */
void layout_begin(const struct page *page, const char *title);
void layout_end(const struct page *page);

/* Writes one entry of a <dl class="facts">. */
void layout_fact(const struct page *page, const char *term, const char *value);

/* Opens the line above a page's matter with a sentence; its end has the box that unfolds all names. */
void layout_lead(const struct page *page, const char *sentence);
void layout_lead_end(const struct page *page);

/* Writes a sentence that stands in for a page's matter. */
void layout_message(const struct page *page, const char *sentence);

#endif
