/* runs.h - sorts the processes of a profile into runs. A run is one ipp command with all that it started, or
 * one MPI job, whose ranks may each have had an ipp command of their own. */
#ifndef ANALYSE_MODEL_RUNS_H
#define ANALYSE_MODEL_RUNS_H

#include "analyse/model/profile.h"

struct run {
	const struct process *first; /* the one that started first in the lowest rank */
	struct rank_set ranks;
};

/* The runs borrow the profile's processes. There are none if the inputs describe no process. Processes that
 * do not say which run they belong to, such as igprof's, count as one run. */
struct runs {
	ARRAY(struct run) list;
	uint32_t *of_process; /* by process: its run */
	bool are_repeats;     /* there are several, and all have the same command */
};

void runs_find(struct runs *runs, const struct profile *profile);
void runs_free(struct runs *runs);

/* Returns how many times the profile holds the same work: the number of runs if they are repeats, else 1. */
static inline uint32_t runs_repeats(const struct runs *runs)
{
	return runs->are_repeats ? runs->list.count : 1;
}

/* Returns, for free(), whether each process is the principal one of its rank: no other of that rank and run,
 * such as a script around it, has used more CPU time. A process without a rank is principal too. */
bool *runs_mark_principals(const struct profile *profile);

/* Whether the dump was written at a signal, at MPI_Abort or as a snapshot, and so not at the process's exit
 * or exec. */
bool process_was_cut_short(const struct process *process);

/* Returns the process's user and system time together, or 0 if the dump does not give them. */
double process_cpu_ns(const struct process *process);

#endif
