/* resident.h - the memory of whole processes: the peak of the resident size, and sizes over the time axis. */
#ifndef NAVIGATOR_DATA_RESIDENT_H
#define NAVIGATOR_DATA_RESIDENT_H

#include "navigator/data/run.h"

/* Returns the parts of the highest peak among the scope's processes, or NULL. */
const struct resident_parts *resident_highest(const struct run *run, const struct scope *scope);

/* Returns the first bin after the end of the process with this id, or the number of bins if the id is 0. */
uint32_t resident_bin_after(const struct run *run, uint32_t process);

/* Fills zeroed sizes, one for each bin, with the sum over the scope's processes, as level_sum.h has it. Sets
 * how many processes have readings. */
int resident_read_sizes(double *sizes, uint32_t *processes, const struct run *run, const struct scope *scope,
			struct error *err);

/* Likewise for the heap in use, from ipp_heap_points. */
int resident_read_heap(double *sizes, const struct run *run, const struct scope *scope, struct error *err);

#endif
