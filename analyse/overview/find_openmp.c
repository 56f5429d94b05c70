/* find_openmp.c - findings about OpenMP's constructs, and the serial code between them. */
#include "analyse/overview/search.h"

#include <math.h>

#define SHORT_REGION_NS 50e3

static const char *explain_construct(const struct search *search, const struct construct *construct)
{
	const double each = construct->openings > 0
				    ? (construct->mean + construct->barrier) / construct->openings
				    : INFINITY;

	if (2 * (construct->max - construct->mean) >= construct->saving)
		return SAY(search, "its %.0f threads work for %s to %s", construct->threads,
			   TIME(search, construct->min), TIME(search, construct->max));
	return SAY(search,
		   "its %.0f threads wait at barriers for %s each, though their work adds up evenly; %s",
		   construct->threads, TIME(search, construct->barrier),
		   each < SHORT_REGION_NS ? SAY(search, "it is opened %s times for only %s each",
						NUMBER(search, construct->openings), TIME(search, each))
					  : "the imbalance moves, or the barriers are too many");
}

void find_constructs(struct search *search)
{
	const struct constructs *constructs = search->constructs;
	const struct construct *first = NULL;
	double saving = 0;

	for (const struct construct *each = constructs->list.items; each < array_end(&constructs->list);
	     each++) {
		search->of_openmp += each->saving;
		if (2 * each->critical >
		    each->saving) { /* whoever gets through first then waits at the barrier */
			search->of_critical += each->saving;
		} else if (!each->is_noise) {
			saving += each->saving;
			first = first ?: each;
		}
	}
	if (!first || !search_matters(search, saving))
		return;

	const char *name = construct_name(first, NAME_WIDTH * 3 / 2, search->job->profile->strings);

	search_add(search, (struct finding){ "openmp-imbalance", "waiting at OpenMP barriers",
					     first->saving < 0.9 * saving
						     ? SAY(search, "The worst construct is %s, with %s: %s.",
							   name, TIME(search, first->saving),
							   explain_construct(search, first))
						     : SAY(search, "The construct is %s: %s.", name,
							   explain_construct(search, first)),
					     saving, .evidence = EVIDENCE_CONSTRUCTS });
}

/* This needs no sight of the idle workers, which may be asleep. */
void find_serial_code(struct search *search)
{
	const struct job *job = search->job;
	const unsigned computing = SPENT(SPENT_COMPUTING) | SPENT(SPENT_IN_KERNEL) | SPENT(SPENT_ALLOCATING);
	double serial = 0, openers = 0, threads = 0;

	for (const struct lane *lane = job->lanes.items; lane < array_end(&job->lanes); lane++) {
		threads += lane->is_openmp ? lane->threads : 0;
		openers += lane->is_opener ? lane->threads : 0;
	}
	for (uint32_t place = 0; job->samples && openers > 0 && place < job->samples->amounts.count;
	     place++) {
		const struct lane *lane = job_lane(job, place);

		if (lane && lane->is_opener &&
		    !job->bodies.innermost[job->profile->places.items[place].node] &&
		    (computing & SPENT(job_spending(job, job->samples, place))))
			serial += (double)job->samples->amounts.items[place].value / openers;
	}

	const double saving = serial > 0 ? serial * (1 - openers / threads) : 0;

	if (!search_matters(search, saving))
		return;

	const struct culprit culprit = search_worst(
		search, (struct culprit_search){ computing, .is_serial = true, .by_caller = true });

	search_add(search,
		   (struct finding){
			   "openmp-serial", "serial code between OpenMP regions",
			   SAY(search, "One thread of %.0f computes alone for %s, while the rest are idle.%s",
			       threads / openers, TIME(search, serial),
			       search_blame(search, &culprit, serial * openers / job->threads)),
			   saving, EVIDENCE_STACKS, .function = culprit.caller });
}
