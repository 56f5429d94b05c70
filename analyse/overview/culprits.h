/* culprits.h - finds the place in the program that a kind of spending is mostly due to. */
#ifndef ANALYSE_OVERVIEW_CULPRITS_H
#define ANALYSE_OVERVIEW_CULPRITS_H

#include "analyse/overview/job.h"

/* The functions are those of the job's view. */
struct culprit {
	const struct function *caller; /* the innermost of the program's own, or NULL */
	const struct function
		*call;       /* what that has called, such as MPI_Wait; NULL for the caller's own code */
	double time;         /* of all threads that are counted */
	double calls, bytes; /* 0 unless an exact counter has them */
};

struct culprits {
	const struct job *job;
	uint32_t *callers, *calls; /* by node of the view */
};

void culprits_open(struct culprits *culprits, const struct job *job);
void culprits_close(struct culprits *culprits);

/* Whether a function of any view is the program's own, and not of a language's runtime or the kernel. */
bool culprits_is_programs(const struct view *view, const struct function *function);

/* Which stacks are looked at. */
struct culprit_search {
	unsigned spendings; /* a bit for each */
	const char *path;   /* the only file, or NULL */
	bool is_serial;     /* only those outside OpenMP's constructs */
	bool by_caller;     /* its calls are not told apart */
};

#define SPENT(spending) (1U << (spending))

/* Stores the largest, and returns how many there are, which is at most `most`. */
uint32_t culprits_find(const struct culprits *culprits, struct culprit_search search, struct culprit *found,
		       uint32_t most);

#endif
