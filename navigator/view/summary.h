/* summary.h - what is on top of every page: the counters, the run's facts, the filters and the notes. */
#ifndef NAVIGATOR_VIEW_SUMMARY_H
#define NAVIGATOR_VIEW_SUMMARY_H

#include "navigator/page.h"

void summary_write_top(const struct page *page);

#endif
