/* files.h - what the export needs to know of the page of files. */
#ifndef NAVIGATOR_PAGES_FILES_H
#define NAVIGATOR_PAGES_FILES_H

#include "navigator/data/file_costs.h"
#include "navigator/widgets/page.h"

/* Fills the zeroed `files` for the page's scope and function, in the order of their time. The caller frees
 * them even after a failure. */
int files_read(struct file_costs *files, struct page *page, struct error *err);

/* Returns the page with the stacks that have used a file. The run must have IO_TIME. */
struct target files_target(const struct page *page, const struct file_cost *file);

#endif
