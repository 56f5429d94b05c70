/* size_table.h - the histogram of the sizes of allocations, messages or requests to files. Those are recorded
 * for each process and for the whole run, so a table heeds the page's process and MPI rank and nothing else.
 */
#ifndef NAVIGATOR_WIDGETS_SIZE_TABLE_H
#define NAVIGATOR_WIDGETS_SIZE_TABLE_H

#include "navigator/widgets/page.h"

/* Writes a whole section, or nothing if there are no sizes. The counter is one of ipp_sizes, or NULL for the
 * heap. `events` is the heading of the counts. */
int size_table_write(struct page *page, const char *counter, const char *title, const char *events,
		     struct error *err);

/* If the page's range or filters are ones that such records cannot follow, says so and returns true. `what`
 * is the subject of that sentence, in the plural. */
bool size_table_refuses_scope(const struct page *page, const char *what);

#endif
