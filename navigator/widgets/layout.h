/* layout.h - the frame around every page. */
#ifndef NAVIGATOR_WIDGETS_LAYOUT_H
#define NAVIGATOR_WIDGETS_LAYOUT_H

#include "navigator/widgets/page.h"

/* The Content-Security-Policy of the pages. The server and CGI add that no other site may frame them. */
#define LAYOUT_POLICY                                                                                   \
	"default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self'; " \
	"form-action 'self'; base-uri 'none'"

/* Opens the document and writes all that is above a page's own content: the bar on top, the summary and the
 * notes if the page has a slice, and the heading. For a function, its name, costs and tabs take the place of
 * the title in the heading. */
void layout_begin(const struct page *page, const char *title);
void layout_end(const struct page *page);

/* As layout_begin(), for a function that has no row: the heading is its name, or the title if that is NULL.
 */
void layout_begin_named(const struct page *page, const char *title, const char *name);

/* The part of layout_begin() that is in summary.c. */
void summary_write_top(const struct page *page);

/* Says why something is not known for the page's range, with a link to the same page for the whole run. */
void summary_write_lack(const struct page *page, const char *reason);

/* Writes one entry of a <dl class="facts">. */
void layout_fact(const struct page *page, const char *term, const char *value);

/* layout_lead() opens the line above a page's content with a sentence, which it formats as html_printf()
 * does. layout_lead_end() closes the line with the box that unfolds all names. */
#define layout_lead(page, format, ...) \
	html_printf((page)->out, "<div class=\"lead\"><p>" format "</p>\n", ##__VA_ARGS__)
void layout_lead_end(const struct page *page);

/* Writes a sentence in place of a page's content. */
void layout_message(const struct page *page, const char *sentence);

#endif
