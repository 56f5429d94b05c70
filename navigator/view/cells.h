/* cells.h - the cells that tables of functions share. A cell's text is one number or one name and nothing
 * else, for the sake of scripts; units and libraries are attributes, which the style sheet shows. */
#ifndef NAVIGATOR_VIEW_CELLS_H
#define NAVIGATOR_VIEW_CELLS_H

#include "navigator/data/functions.h"
#include "navigator/html.h"
#include "navigator/view/figure.h"

/* Samples of time say nothing about how often a function was called. */
bool cells_have_calls(const struct summary *summary);

/* The heading over `columns` columns of cell_value(). */
void cell_value_heading(struct html *out, const struct summary *summary, const char *text, int columns);

void cell_value(struct html *out, const struct summary *summary, int64_t value);
void cell_count(struct html *out, int64_t count);

/* The percentage that belongs to `value`, with a bar. */
void cell_percent(struct html *out, double percent, int64_t value);

/* These two link to the function's page. The name has `search` marked in it. */
void cell_rank(struct html *out, const struct function *function);
void cell_name(struct html *out, const struct function *function, const char *search);

#endif
