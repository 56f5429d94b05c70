/* find_imbalance.c - findings about ranks or threads that start late, or have more to do than the others. */
#include "analyse/overview/search.h"

#include <inttypes.h>
#include <math.h>

#include "analyse/transform/spread.h"

#define MOST_OF_IMBALANCE 0.7
#define USUAL_LAUNCH_NS 0.5e9 /* between the starts of the first rank and the last */

/* Of the program's functions that have most of the imbalance, this is the one with the least else. If the
 * imbalance is spread more widely, it is the one with the most in its own code. */
static uint32_t most_uneven(const struct view *view, const struct spreads *spreads)
{
	const double most = spread_saving(&spreads[0].of[MEASURE_CUMULATIVE]);
	uint32_t narrowest = 0, by_self = 0;

	for (uint32_t i = 1; i < view->functions.count; i++) {
		const struct spread *own = spreads[i].of, *best = spreads[narrowest].of;

		if (!culprits_is_programs(view, &view->functions.items[i]))
			continue;
		if (!by_self ||
		    spread_saving(&own[MEASURE_SELF]) > spread_saving(&spreads[by_self].of[MEASURE_SELF]))
			by_self = i;
		if (spread_saving(&own[MEASURE_CUMULATIVE]) >= MOST_OF_IMBALANCE * most &&
		    (!narrowest || (COMPARE(own[MEASURE_CUMULATIVE].max, best[MEASURE_CUMULATIVE].max)
				    ?: COMPARE(best[MEASURE_SELF].max, own[MEASURE_SELF].max) ?: -1) < 0))
			narrowest = i;
	}
	return narrowest ?: by_self;
}

/* Skips the threads that the balance is not about. Returns whether any member is left. */
static bool choose_members(struct member_costs *per_member, const struct balance *balance)
{
	TABLE(struct balance_member) chosen = { 0 };
	bool has_any = false;

	for (uint32_t i = 0; !balance->is_of_ranks && i < balance->members.count; i++)
		table_intern(&chosen, &balance->members.items[i], offsetof(struct balance_member, useful));
	for (struct member *member = per_member->members.items; member < array_end(&per_member->members);
	     member++) {
		const struct balance_member key = { member->process, ABSENT, member->thread, 0 };

		member->is_skipped = !balance->is_of_ranks &&
				     table_intern(&chosen, &key, offsetof(struct balance_member, useful)) >=
					     balance->members.count;
		has_any |= !member->is_skipped;
	}
	table_free(&chosen);
	return has_any;
}

/* Returns a sentence that begins with a blank, or "". */
static const char *blame_imbalance(const struct search *search)
{
	const struct job *job = search->job;
	struct member_costs per_member;
	struct error unused; /* the finding stands without the function */
	const char *sentence = "";

	if (!job->samples)
		return " With -pp, samples would name the function.";
	if (member_costs_open(&per_member, &job->spec, search->balance->is_of_ranks ? KEY_RANK : KEY_THREAD,
			      &unused) == 0 &&
	    choose_members(&per_member, search->balance)) {
		struct spreads *spreads = spreads_find(&per_member);
		const uint32_t function = most_uneven(&per_member.view, spreads);
		const struct spread *spread = &spreads[function].of[MEASURE_CUMULATIVE];
		const double period = (double)per_member.view.counter.period /
				      (search->balance->is_of_ranks ? job->runs : 1);

		if (function && spread->max > spread->min)
			sentence = SAY(search, " %s takes from %s to %s.",
				       search_name(search, &per_member.view.functions.items[function]),
				       TIME(search, (double)spread->min * period),
				       TIME(search, (double)spread->max * period));
		free(spreads);
	}
	member_costs_close(&per_member);
	return sentence;
}

/* The others wait for that rank in MPI_Init(). */
void find_late_start(struct search *search)
{
	const struct job *job = search->job;
	const struct profile *profile = job->profile;
	double first = INFINITY, last = 0;
	int64_t rank = ABSENT;

	for (uint32_t i = 0; profile->axis.bins && job->runs == 1 && i < profile->processes.count; i++) {
		const double start = job_start(job, i);

		if (!job->is_principal[i] || job_rank(job, i) == ABSENT)
			continue;
		first = fmin(first, start);
		rank = start > last ? job_rank(job, i) : rank;
		last = fmax(last, start);
	}
	if (last - first < USUAL_LAUNCH_NS || !search_matters(search, last - first))
		return;
	search->of_late_start = last - first;
	search_add(search,
		   (struct finding){ "late-start", "a rank that starts late",
				     SAY(search,
					 "The program of rank %" PRId64
					 " starts %s after the first. The launcher, a script or the file "
					 "system may hold it up.",
					 rank, TIME(search, last - first)),
				     last - first, EVIDENCE_IMBALANCE,
				     .bins = { profile->bins.first,
					       (uint32_t)fmin(last / (double)profile->axis.width_ns,
							      profile->bins.end) } });
}

/* Threads that take turns at a lock look like those that take turns at being the slowest. OpenMP's constructs
 * have findings of their own, and lack only the waits that no sample has seen. */
static double moving_imbalance(const struct search *search)
{
	const struct balance *balance = search->balance;
	const struct job *job = search->job;

	if (balance->is_of_ranks)
		return balance_hidden(balance);
	if (balance->is_of_openmp && job->sees_waiting)
		return 0;
	return fmax(balance_hidden(balance) - search->of_openmp - job_mean(job, SPENT_AT_LOCK) -
			    job_mean(job, SPENT_AT_CRITICAL),
		    0);
}

void find_imbalance(struct search *search)
{
	const struct balance *balance = search->balance;
	const struct job *job = search->job;
	const char *kind = balance->is_of_ranks ? "rank" : "thread";
	const double standing = balance->is_of_openmp ? 0 : balance->max - balance->mean,
		     moving = moving_imbalance(search);

	if (balance->members.count < 2)
		return;
	search->of_members = standing + moving;
	if (!balance->is_noise && (search_matters(search, standing) ||
				   (standing >= moving && search_matters(search, standing + moving))))
		search_add(search,
			   (struct finding){
				   SAY(search, "%s-imbalance", kind),
				   SAY(search, "load imbalance between %ss", kind),
				   SAY(search, "The slowest, %s, works for %s, and the average %s for %s.%s",
				       balance_member_name(balance, job, balance->slowest),
				       TIME(search, balance->max), kind, TIME(search, balance->mean),
				       blame_imbalance(search)),
				   search_matters(search, moving) ? standing : standing + moving,
				   .evidence = EVIDENCE_IMBALANCE });
	if (balance->stretches[0].excess > 0 &&
	    (search_matters(search, moving) ||
	     (moving > standing && search_matters(search, standing + moving))))
		search_add(search,
			   (struct finding){
				   "moving-imbalance",
				   SAY(search, "load imbalance that moves between %ss", kind),
				   SAY(search, "The totals hide it: %s.%s", balance_movement(balance, job),
				       balance->is_of_ranks || job->sees_waiting
					       ? ""
					       : " -pr would tell whether the others wait at a barrier or "
						 "for a lock."),
				   search_matters(search, standing) ? moving : standing + moving,
				   EVIDENCE_IMBALANCE, .bins = balance->stretches[0].bins });
}
