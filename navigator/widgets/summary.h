/* summary.h - what is on top of every page: the counters, the run's facts, the filters and the notes. */
#ifndef NAVIGATOR_WIDGETS_SUMMARY_H
#define NAVIGATOR_WIDGETS_SUMMARY_H

#include "navigator/widgets/page.h"

void summary_write_top(const struct page *page);

#endif
