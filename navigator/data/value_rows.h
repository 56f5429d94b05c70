/* value_rows.h - reads one counter of the table ipp_values, or a range of ipp_times, for one side of a slice.
 */
#ifndef NAVIGATOR_DATA_VALUE_ROWS_H
#define NAVIGATOR_DATA_VALUE_ROWS_H

#include "navigator/data/slice.h"

/* Takes the cost of one recorded node under one label of that side's run, in the period of the slice's view.
 */
typedef void value_row_fn(void *context, uint32_t node, uint32_t label, struct cost cost);

/* Passes on each row that has a cost of the program within the scope. Unless the database is damaged, the
 * nodes come in pre-order. It also sets the slice's overhead and the side's sample weight. */
int value_rows_read(struct slice *slice, const struct stacks *stacks, enum side side, const struct run *run,
		    const struct scope *scope, value_row_fn *take, void *context, struct error *err);

#endif
