/* call_tree.h - reads one counter of the table ipp_values into a view of the recorded stacks. */
#ifndef NAVIGATOR_DATA_CALL_TREE_H
#define NAVIGATOR_DATA_CALL_TREE_H

#include "navigator/data/slice.h"

/* Fills a slice of which only view.counter and view.has_baseline are set. runs[SIDE_BASELINE] is NULL, or has
 * that counter and a tree. The stacks must outlive the slice. */
int call_tree_read(struct slice *slice, const struct stacks *stacks, const struct run *const runs[SIDES],
		   const struct scope *scope, struct error *err);

#endif
