/* heap_charts.h - the heap over time. It is recorded per process, so the chart heeds the page's process and
 * MPI rank and no other label. */
#ifndef NAVIGATOR_WIDGETS_HEAP_CHARTS_H
#define NAVIGATOR_WIDGETS_HEAP_CHARTS_H

#include "navigator/widgets/page.h"

/* Writes a whole section, or nothing. The timeline is that of the process with the highest peak. */
page_fn heap_write_timeline;

struct highest_peak {
	struct heap_peak peak;
	uint32_t processes; /* how many within the page's scope have a peak; if 0, `peak` is not set */
};

/* Finds the peak that the timeline shows. */
int heap_find_highest_peak(const struct page *page, struct highest_peak *highest, struct error *err);

/* Returns "MPI rank 3" or "pid 42", for a peak that heap_find_highest_peak() has found. */
const char *heap_process_title(const struct page *page, const struct heap_peak *peak);

#endif
