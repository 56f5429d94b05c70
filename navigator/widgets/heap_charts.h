/* heap_charts.h - the heap over time, and the sizes of requests. Both are recorded per process, so they heed
 * the page's process and MPI rank and no other label. Each writes a whole section, or nothing. */
#ifndef NAVIGATOR_WIDGETS_HEAP_CHARTS_H
#define NAVIGATOR_WIDGETS_HEAP_CHARTS_H

#include "navigator/widgets/page.h"

/* The timeline is that of the process with the highest peak. */
page_fn heap_write_timeline, heap_write_sizes;

#endif
