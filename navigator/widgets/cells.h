/* cells.h - the cells that tables of functions share. A cell's text is one number or one name and nothing
 * else, for the sake of scripts; units and libraries are attributes, which the style sheet shows. */
#ifndef NAVIGATOR_WIDGETS_CELLS_H
#define NAVIGATOR_WIDGETS_CELLS_H

#include "navigator/widgets/format_number.h"
#include "navigator/widgets/page.h"

/* Whether the slice's counts are calls. Counts of time samples say nothing about how often a function was
 * called. */
bool cells_have_calls(const struct slice *slice);

/* cell_value() writes the value in full. cell_amount() rounds it and adds its unit. */
void cell_value(const struct page *page, int64_t value);
void cell_amount(const struct page *page, int64_t value);

void cell_count(const struct page *page, int64_t count);

/* The percentage that belongs to `value`, with a bar. */
void cell_percent(const struct page *page, double percent, int64_t value);

/* Writes three cells: the percentage that the cost is of `whole`, its amount, and its change. */
void cells_cost(const struct page *page, const struct cost sides[SIDES], const struct cost whole[SIDES]);

/* These two write nothing unless the page's view has a baseline. */
void cell_change_heading(const struct page *page, const char *text);
void cell_change(const struct page *page, const struct cost sides[SIDES]);

/* These two link to the function's page. The name has `search` marked in it. */
void cell_rank(const struct page *page, const struct graph_row *row);
void cell_name(const struct page *page, const struct graph_row *row, const char *search);

/* Returns the base name of the function's file, or "" for a placeholder such as "<unknown>". */
const char *cell_library(const struct graph_row *row);

/* Returns the library under which the function is summed and listed. A marker such as [broken stack] is in no
 * binary, known or unknown, so it stands for itself. */
const char *cell_library_path(const struct graph_row *row);

/* A column's heading that sorts by it. `sort` is NULL for the page's usual order. */
void cell_sorting(const struct page *page, const char *text, const char *sort);

#endif
