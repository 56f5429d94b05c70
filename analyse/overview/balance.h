/* balance.h - how evenly a job's work is spread over its members, which are its MPI ranks or else its
 * threads.
 *
 * A rank's useful time is the time that its first thread spends outside MPI, so that waiting inside OpenMP is
 * no matter of the ranks. Where that thread only waits for others, it is the mean over the threads that
 * count. A thread's useful time is that of lane_useful(). */
#ifndef ANALYSE_OVERVIEW_BALANCE_H
#define ANALYSE_OVERVIEW_BALANCE_H

#include "analyse/overview/job.h"

struct balance_member {
	int64_t process, rank, thread; /* ABSENT where they do not apply */
	double useful;
};

/* Some bins in which one member has the most to do. */
struct slow_stretch {
	uint32_t member;
	struct bin_range bins;
	double excess; /* over the mean */
};

struct balance {
	ARRAY(struct balance_member) members; /* with fewer than two, the rest is 0 */
	bool is_of_ranks, is_of_openmp;       /* with neither, it is of other threads */
	double mean, max;
	uint32_t slowest;
	bool is_noise; /* sampling alone could make the slowest stand out so far */

	/* The sum over steps of time of the largest useful time in each, less what sampling adds to that. It
	 * is at least `max`, and 0 if the inputs have no times. */
	double max_over_time;
	double step; /* an imbalance that moves faster than this is not seen */
	struct slow_stretch
		stretches[2]; /* the worst, and the worst of another member; the excess may be 0 */
};

void balance_find(struct balance *balance, const struct job *job);
void balance_free(struct balance *balance);

/* What an imbalance that moves costs, beyond the one that the totals show. */
static inline double balance_hidden(const struct balance *balance)
{
	return balance->max_over_time > 0 ? balance->max_over_time - balance->max : 0;
}

/* Returns "rank 3" or "thread 2", interned. */
const char *balance_member_name(const struct balance *balance, const struct job *job, uint32_t member);

/* Returns an interned clause such as "rank 0 is the slowest from 0.3s to 1.8s, and rank 1 from 1.8s to 3.3s".
 */
const char *balance_movement(const struct balance *balance, const struct job *job);

#endif
