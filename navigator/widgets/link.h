/* link.h - writes links, which are always relative. */
#ifndef NAVIGATOR_WIDGETS_LINK_H
#define NAVIGATOR_WIDGETS_LINK_H

#include "navigator/widgets/page.h"

/* Returns false for a page that the export left out. */
bool link_exists(const struct page *page, const struct target *target);

/* Writes an href attribute with a space in front, or nothing if the target does not exist. */
void link_href(const struct page *page, struct target target);

void link_write(const struct page *page, struct target target, const char *text);

/* A link to one line of a function's source. */
void link_line(const struct page *page, const struct graph_row *row, uint32_t line, const char *text);

/* Writes one of several choices. It is left out if its target does not exist. `key` is its shortcut, or NULL.
 */
void link_choice(const struct page *page, struct target target, const char *text, bool is_current,
		 const char *key);

/* The function's name, shortened, as a link to its page. `search` is marked in it. */
void link_function(const struct page *page, const struct graph_row *row, const char *search);

/* The same link, with a shorter text in place of the name. */
void link_function_briefly(const struct page *page, const struct graph_row *row, const char *text);

/* Returns the page's own target in this direction, without its path of calls. */
struct target link_turned(const struct page *page, enum direction direction);

/* Writes the choice among the measures of the page's type. */
void link_measures(const struct page *page, enum measure current);

/* Writes the two choices of direction. */
void link_directions(const struct page *page, const char *down, const char *up);

#endif
