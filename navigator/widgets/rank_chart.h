/* rank_chart.h - a bar chart of a cost across the MPI ranks. With many ranks, each bar stands for several and
 * shows their range, so that one slow rank still stands out. */
#ifndef NAVIGATOR_WIDGETS_RANK_CHART_H
#define NAVIGATOR_WIDGETS_RANK_CHART_H

#include "navigator/widgets/page.h"

/* Draws the cost of the page's function or, without one, the ranks' totals. It writes nothing for a run with
 * fewer than two ranks, or for a page that is narrowed by anything but an MPI rank. */
page_fn rank_chart_write;

/* Returns why the ranks cannot be compared within the page's range, as a sentence, or NULL. */
const char *rank_why_no_range(const struct page *page);

/* Spells what perfect balance would save on one side, which must have ranks, with "~ " in front if sampling
 * alone could explain it. The amounts are in the counter's unit. */
const char *rank_saving_text(const struct page *page, enum side side, double min, double mean, double max);

#endif
