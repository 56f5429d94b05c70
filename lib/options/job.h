/* job.h - a process's place in a parallel job, as its launcher has put it into the environment. */
#ifndef LIB_OPTIONS_JOB_H
#define LIB_OPTIONS_JOB_H

#include "lib/options/options.h"

struct job {
	uint64_t rank, size; /* a size of 0 is unknown */
	bool has_rank;
	bool is_parallel; /* it has a rank, and is not known to be the only one */
};

struct job job_find(void);

/* Whether --ranks, if given, lets this process be profiled. */
bool job_is_chosen(const struct job *job, const struct options *options);

/* Whether it is the first rank to be profiled, or no rank at all: the one that speaks for the job. */
bool job_leads(const struct job *job, const struct options *options);

#endif
