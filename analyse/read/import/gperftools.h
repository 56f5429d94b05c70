/* gperftools.h - what the readers of gperftools' CPU and heap profiles share.
 * Both formats hold stacks of bare addresses, and end with a copy of /proc/self/maps. The stacks are
 * therefore collected first, and added to the profile once the mappings are known. symbols/ names the frames
 * later. */
#ifndef ANALYSE_READ_IMPORT_GPERFTOOLS_H
#define ANALYSE_READ_IMPORT_GPERFTOOLS_H

#include "analyse/read/import/import.h"

enum { GPERFTOOLS_MAX_COUNTERS = 2 };

struct gperftools_mapping {
	uint64_t start, end; /* mappings are sorted by the first member */
	uint64_t base;       /* the address at which the object starts */
	uint32_t object;
};

struct gperftools_sample {
	uint64_t counts[GPERFTOOLS_MAX_COUNTERS], values[GPERFTOOLS_MAX_COUNTERS];
	uint32_t depth; /* how many of the addresses are its stack */
};

struct gperftools_stacks {
	ARRAY(struct gperftools_sample) samples;
	ARRAY(uint64_t) addresses; /* the stacks of the samples in turn, each innermost first */
	ARRAY(struct gperftools_mapping) mappings;
	uint32_t counters[GPERFTOOLS_MAX_COUNTERS], counter_count; /* from import_counter() */
	bool starts_at_pc; /* a stack's first address is the interrupted one, and not a return address */
};

/* Has `parse` fill an empty set of stacks, adds them to the profile and frees them. Returns 0 or -1. */
int gperftools_import(int (*parse)(struct import *, struct gperftools_stacks *, struct error *),
		      struct import *import, struct error *err);

/* Adds one line of /proc/self/maps. A line of another form, or for memory without a name, is ignored. */
void gperftools_read_mapping(struct import *import, struct gperftools_stacks *stacks, const char *at);

#endif
