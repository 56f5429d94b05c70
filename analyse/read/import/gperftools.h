/* gperftools.h - what the readers of gperftools' profiles and of jemalloc's share.
 * These formats hold stacks of bare addresses, and end with a list of libraries. The stacks are therefore
 * collected first, and added to the profile once that list is known. symbols/ names the frames later. */
#ifndef ANALYSE_READ_IMPORT_GPERFTOOLS_H
#define ANALYSE_READ_IMPORT_GPERFTOOLS_H

#include "analyse/read/import/address_map.h"

enum { GPERFTOOLS_MAX_COUNTERS = 2 };

struct gperftools_sample {
	uint64_t counts[GPERFTOOLS_MAX_COUNTERS], values[GPERFTOOLS_MAX_COUNTERS];
	uint32_t depth; /* how many of the addresses are its stack */
};

struct gperftools_stacks {
	ARRAY(struct gperftools_sample) samples;
	ARRAY(uint64_t) addresses; /* the stacks of the samples in turn, each innermost first */
	struct address_map map;
	uint32_t counters[GPERFTOOLS_MAX_COUNTERS], counter_count; /* from import_counter() */
	bool is_cpu; /* a stack starts with the interrupted address, and not with a return address */
	bool may_lack_libraries; /* the input is known to be whole even without that list */
};

/* Has `parse` fill an empty set of stacks, adds them to the profile and frees them. Returns 0 or -1. */
int gperftools_import(int (*parse)(struct import *, struct gperftools_stacks *, struct error *),
		      struct import *import, struct error *err);

#endif
