/* job_profile.h - reads back from a database the part of a profile that the analyser makes an overview from:
 * the counters of time and traffic, with only the stacks that they have. */
#ifndef NAVIGATOR_DATA_JOB_PROFILE_H
#define NAVIGATOR_DATA_JOB_PROFILE_H

#include "analyse/transform/rank_rows.h"
#include "navigator/data/stacks.h"

struct job_profile {
	struct profile profile; /* of summed ranks, it has only the totals of their flat profiles */
	struct rank_rows rows;
};

/* Heeds the scope's range, which range_find() must accept, and nothing else of it. The profile's texts are in
 * `strings`. Call job_profile_free() even after a failure. */
int job_profile_read(struct job_profile *job, const struct run *run, const struct stacks *stacks,
		     const struct scope *scope, struct strings *strings, struct error *err);
void job_profile_free(struct job_profile *job);

#endif
