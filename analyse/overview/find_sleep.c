/* find_sleep.c - findings about the time that no sample of CPU time explains. */
#include "analyse/overview/search.h"

#include <inttypes.h>
#include <math.h>

#define UNSEEN_CAUSES " It may sleep, or wait for a lock, a disk or a CPU; CPU time does not say which."

/* What a rank has slept for reasons of its own. Where MPI sleeps while it waits, a rank with less to do makes
 * up the difference that way. */
static double own_sleep(const struct search *search, const struct lane *lane)
{
	return lane->spent[SPENT_UNSEEN] -
	       fmax(search->balance->max - lane_useful(lane) - lane->spent[SPENT_IN_MPI], 0);
}

/* The rank that sleeps least shows what starting MPI takes. Returns whether there is a finding. */
static bool find_sleeping_rank(struct search *search)
{
	const struct job *job = search->job;
	const struct lane *sleeper = NULL;
	double least = INFINITY, most = 0, sum = 0, ranks = 0;

	for (const struct lane *lane = job->lanes.items; lane < array_end(&job->lanes); lane++) {
		if (!lane->is_counted || lane->thread != 1 || lane->process == ABSENT ||
		    !job->is_principal[lane->process])
			continue;

		const double sleep = fmax(own_sleep(search, lane), 0);

		sleeper = sleep > most ? lane : sleeper;
		most = fmax(most, sleep);
		least = fmin(least, sleep);
		sum += sleep;
		ranks++;
	}
	/* It holds the others up only if they wait for it. */
	if (!sleeper ||
	    !search_matters(search, fmin(most - least, 2 * search_mean_of_callers(search, SPENT_IN_MPI))))
		return false;
	search->of_sleeping_rank = most - sum / ranks;
	search_add(search, (struct finding){ "not-running", "sleeping or waiting",
					     SAY(search,
						 "Rank %" PRId64 " does not run for %s longer than others, "
						 "which wait for it in MPI." UNSEEN_CAUSES,
						 job_rank(job, sleeper->process), TIME(search, most - least)),
					     most - least, .evidence = EVIDENCE_NEEDS_RERUN });
	return true;
}

/* OpenMP's workers sleep whenever they wait for long, and other threads that count may end early. So it is
 * the time of the threads that lead, less what would have them sleep. */
void find_unseen(struct search *search)
{
	const struct job *job = search->job;
	double unseen = 0, threads = 0;

	if (!job->samples || job->was_paused ||
	    (search->balance->is_of_ranks && search->of_late_start <= 0 && find_sleeping_rank(search)))
		return;
	for (const struct lane *lane = job->lanes.items; lane < array_end(&job->lanes); lane++) {
		if (lane->is_counted && !lane_is_worker(lane)) {
			unseen += lane->spent[SPENT_UNSEEN];
			threads += lane->span / job->duration;
		}
	}

	const double mean = threads > 0 ? unseen / threads : 0;
	const double saving =
		mean - search->of_members - search->of_openmp -
		(job->has_ranks && !job->mpi_time ? search->of_late_start + USUAL_MPI_START_NS / 2 : 0);

	if (search_matters(search, saving))
		search_add(search, (struct finding){ "not-running", "sleeping or waiting",
						     SAY(search, "%s does not run for %s." UNSEEN_CAUSES,
							 search_subject(search), TIME(search, mean)),
						     saving, .evidence = EVIDENCE_NEEDS_RERUN });
}
