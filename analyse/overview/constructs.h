/* constructs.h - what the threads did in each of OpenMP's parallel constructs. */
#ifndef ANALYSE_OVERVIEW_CONSTRUCTS_H
#define ANALYSE_OVERVIEW_CONSTRUCTS_H

#include "analyse/overview/job.h"

/* The times are those of one thread, in one run; with several processes, they are the means over those. */
struct construct {
	const struct function *function; /* of the job's view */
	const struct function
		*opener;    /* if that has no name, the nearest caller that has one; otherwise NULL */
	const char *source; /* NULL without debug information */
	uint32_t line;
	double threads;        /* in its team */
	double openings;       /* 0 if unknown */
	double min, mean, max; /* of the threads' work, which is all but OpenMP's waits */
	double barrier, critical;
	double saving; /* what a perfect balance would gain */
	bool is_noise;
};

struct constructs {
	ARRAY(struct construct) list; /* those that have any time, the largest saving first */
};

void constructs_find(struct constructs *constructs, const struct job *job);
void constructs_free(struct constructs *constructs);

/* Returns "solve at heat.c:42", "solve, in @{libheat.so+0x1f0}" or only the function's name, which is
 * shortened to fit `width` unless that is 0. The result is interned. */
const char *construct_name(const struct construct *construct, size_t width, struct strings *strings);

#endif
