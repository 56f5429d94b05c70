/* rank_chart.h - a cost across the MPI ranks. Beyond some hundred ranks a bar stands for several, and shows
 * their range, so one slow rank still stands out. */
#ifndef NAVIGATOR_WIDGETS_RANK_CHART_H
#define NAVIGATOR_WIDGETS_RANK_CHART_H

#include "navigator/widgets/page.h"

/* Of the page's function, or else of the totals. Writes nothing for a run with fewer than two ranks. */
page_fn rank_chart_write;

#endif
