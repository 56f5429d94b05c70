/* job.h - a process's rank in a parallel job, from the variables that mpirun, srun and the like have set. */
#ifndef LIB_OPTIONS_JOB_H
#define LIB_OPTIONS_JOB_H

#include "lib/options/options.h"

struct job {
	uint64_t rank, size; /* a size of 0 is unknown */
	bool has_rank;
	bool is_parallel;  /* it has a rank, and is not known to be the only one */
	unsigned grace_ms; /* how long a rank can count on between the launcher's SIGTERM and its SIGKILL */
};

struct job job_find(void);

/* Whether --ranks, if given, lets this process be profiled. */
bool job_is_chosen(const struct job *job, const struct options *options);

/* Whether this process acts for the whole job, as in printing the closing line. That is the first rank to be
 * profiled, or a process that is in no parallel job. */
bool job_leads(const struct job *job, const struct options *options);

/* Whether this is a rank of a job that was started inside the run, as in `ipp mpirun ...`. */
bool job_is_inner(const struct job *job, const struct options *options);

#endif
