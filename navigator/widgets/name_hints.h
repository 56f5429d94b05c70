/* name_hints.h - tells apart the functions of one page whose names look the same. Which those are is known
 * only when the page is whole, so the hints are put in last. A hint is an attribute, which the style sheet
 * shows, so that the text of a link is still just the name. */
#ifndef NAVIGATOR_WIDGETS_NAME_HINTS_H
#define NAVIGATOR_WIDGETS_NAME_HINTS_H

#include "analyse/base/labels.h"
#include "navigator/base/html.h"
#include "navigator/data/slice.h"

struct hinted_function {
	const char *name, *file, *nth; /* interned, so that the rows of several slices agree */
};

struct hint_place {
	size_t offset; /* in the page */
	uint32_t function;
};

/* Starts as all zeroes. */
struct name_hints {
	TABLE(struct hinted_function) functions;
	ARRAY(struct hint_place) places;
};

/* Notes that the page now ends inside the start tag of an element that shows this row's name. */
void name_hints_add(struct name_hints *hints, const struct html *out, const struct slice *slice,
		    const struct graph_row *row, struct strings *strings);

/* Adds the attribute data-hint to those of the tags that need it. */
void name_hints_insert(const struct name_hints *hints, struct html *out, struct strings *strings);
void name_hints_free(struct name_hints *hints);

#endif
