/* heap_text.h - what the heap profiles of gperftools and jemalloc share. Both are text: a header with totals,
 * the stacks with their amounts, a line that announces the list of libraries, and that list. */
#ifndef ANALYSE_READ_IMPORT_HEAP_TEXT_H
#define ANALYSE_READ_IMPORT_HEAP_TEXT_H

#include "analyse/read/import/gperftools.h"

/* The indexes of a sample's amounts. */
enum { HEAP_LIVE, HEAP_ALLOCATED };

/* Calls `parse_line` for each line before the list of libraries, and then reads that list. */
int heap_text_parse(struct import *import, struct gperftools_stacks *stacks,
		    int (*parse_line)(void *context, const char *line, struct error *err), void *context,
		    struct error *err);

/* Reads "BLOCKS: BYTES [BLOCKS: BYTES]", which is what is live and then all that was allocated. */
bool heap_text_take_amounts(const char **at, struct gperftools_sample *sample);

/* Adds the addresses that fill the rest of a line to the stacks, and gives their number. */
int heap_text_take_stack(struct gperftools_stacks *stacks, const char *at, uint32_t *depth,
			 struct error *err);

/* Declares the next of the counters. `interval` is the mean distance of the samples in bytes, or 0 if every
 * block was recorded. */
int heap_text_counter(struct import *import, struct gperftools_stacks *stacks, const char *name,
		      uint64_t interval, struct error *err);

/* Estimates the true amounts from sampled ones, and makes whole numbers of them with `to_whole`. */
void heap_text_scale_up(struct gperftools_sample *sample, uint64_t interval, double (*to_whole)(double));

#endif
