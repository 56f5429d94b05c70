/* findings.c - looks for each kind of fault, in the order of cause and effect: time that one has explained,
 * such as the waiting in MPI that an imbalance causes, is not offered again by a later one. The kinds in this
 * file are those that one sort of call accounts for. */
#include "analyse/overview/findings.h"

#include <math.h>

#include "analyse/overview/search.h"

enum { SMALL_BYTES = 4096, MANY_CALLS = 1000 };

#define LEAST_OVERHEAD_SHARE 0.2 /* of MPI, the kernel and the allocator, which no job can do without */

static const char *traffic_of(const struct search *search, const struct culprit *culprit, const char *small)
{
	if (culprit->calls <= 0)
		return "";
	if (culprit->bytes <= 0)
		return SAY(search, " It is called %s times.", NUMBER(search, culprit->calls));
	return SAY(search, " It is called %s times, with %s on average%s.", NUMBER(search, culprit->calls),
		   BYTES(search, culprit->bytes / culprit->calls),
		   culprit->calls >= MANY_CALLS && culprit->bytes < SMALL_BYTES * culprit->calls ? small
												 : "");
}

static void find_mpi(struct search *search)
{
	const struct job *job = search->job;
	const double in_calls = search_mean_of_callers(search, SPENT_IN_MPI),
		     starting = search_mean_of_callers(search, SPENT_STARTING_MPI);
	const double saving =
		in_calls - (search->balance->is_of_ranks ? search->of_members + search->of_sleeping_rank : 0);
	const double unusual_start =
		starting - USUAL_MPI_START_NS - search->of_members - search->of_late_start;

	if (search_matters(search, saving) && saving >= LEAST_OVERHEAD_SHARE * job->duration) {
		const struct culprit culprit =
			search_worst(search, (struct culprit_search){ .spendings = SPENT(SPENT_IN_MPI) });

		search_add(
			search,
			(struct finding){
				"mpi", "MPI communication",
				SAY(search, "The average rank spends %s in MPI%s.%s%s",
				    TIME(search, in_calls),
				    saving < in_calls * 0.9
					    ? SAY(search, ", and waiting for a slower one explains only %s",
						  TIME(search, in_calls - saving))
					    : "",
				    search_blame(search, &culprit, job_mean(job, SPENT_IN_MPI)),
				    job->mpi_time ? traffic_of(search, &culprit,
							       "; fewer and larger messages would be faster")
						  : " --mpi would count the calls and bytes."),
				saving, job->mpi_time ? EVIDENCE_MESSAGES : EVIDENCE_STACKS,
				.function = culprit.call });
	}
	if (search_matters(search, unusual_start))
		search_add(search,
			   (struct finding){
				   "mpi-start", "starting and ending MPI",
				   SAY(search,
				       "The average rank spends %s in MPI_Init and MPI_Finalize, waiting "
				       "for other ranks included.",
				       TIME(search, starting)),
				   unusual_start, EVIDENCE_STACKS,
				   .function = search_worst(search,
							    (struct culprit_search){
								    .spendings = SPENT(SPENT_STARTING_MPI) })
						       .call });
}

/* The file that takes the most time, if --io has recorded any. */
static const char *slowest_path(const struct job *job)
{
	struct path_time {
		const char *path;
		int64_t time;
	};
	TABLE(struct path_time) paths = { 0 };
	struct path_time slowest = { 0 };

	for (uint32_t place = 0; job->io_time && place < job->io_time->amounts.count; place++) {
		const struct path_time key = {
			.path = job->profile->labels.items[job->profile->places.items[place].labels].path
		};
		const struct lane *lane = job_lane(job, place);

		if (!key.path || !lane || !lane->is_counted ||
		    job_spending(job, job->io_time, place) != SPENT_IN_IO)
			continue;

		struct path_time *sum = table_entry(&paths, &key, sizeof(key.path));

		sum->time += job->io_time->amounts.items[place].value;
		slowest = sum->time > slowest.time ? *sum : slowest;
	}
	table_free(&paths);
	return slowest.path;
}

/* All wait for the thread that writes for them, so the longest time counts. */
static void find_io(struct search *search)
{
	const struct job *job = search->job;
	const double mean = job_mean(job, SPENT_IN_IO);
	double longest = 0;

	for (const struct lane *lane = job->lanes.items; lane < array_end(&job->lanes); lane++)
		longest = fmax(longest, lane->is_counted ? lane->spent[SPENT_IN_IO] / lane->threads : 0);
	if (!search_matters(search, longest))
		return;

	const char *path = slowest_path(job);
	const struct culprit culprit =
		search_worst(search, (struct culprit_search){ SPENT(SPENT_IN_IO), .path = path });

	search_add(
		search,
		(struct finding){ "io", "I/O",
				  SAY(search, "%s spends %s reading and writing%s%s.%s%s",
				      longest > 1.5 * mean ? "One thread" : search_subject(search),
				      TIME(search, longest), path ? ", most of all on " : "", path ?: "",
				      search_blame(search, &culprit, mean),
				      job->io_time ? traffic_of(search, &culprit,
								"; fewer and larger requests would be faster")
						   : " --io would name the files and count the bytes."),
				  longest, job->io_time ? EVIDENCE_FILES : EVIDENCE_STACKS,
				  .function = culprit.call });
}

/* The kinds that only need a share of the time. */
static void find_plain(struct search *search)
{
	const struct job *job = search->job;
	const struct {
		const char *kind, *title, *verb, *advice;
		unsigned spendings;
		double least_share, explained;
	} kinds[] = {
		{ "openmp-critical", "contention in OpenMP critical sections",
		  "waits to enter a critical section or take a lock", "", SPENT(SPENT_AT_CRITICAL), 0,
		  -search->of_critical },
		{ "lock", "lock contention", "waits for a lock", "", SPENT(SPENT_AT_LOCK), 0, 0 },
		{ "cpu-queue", "waiting for a CPU", "is ready to run but has no CPU",
		  " There are more threads than cores, they are bound to the same ones, or other programs "
		  "use them.",
		  SPENT(SPENT_QUEUED), 0, 0 },
		{ "waiting", "sleeping or waiting", "sleeps or waits", "", SPENT(SPENT_WAITING), 0,
		  search->balance->is_of_ranks ? 0 : search->of_members },
		{ "allocator", "memory allocation", "is in malloc and free",
		  " -mp would count the allocations.", SPENT(SPENT_ALLOCATING), LEAST_OVERHEAD_SHARE, 0 },
		{ "kernel", "time in the kernel", "is in system calls or page faults", "",
		  SPENT(SPENT_IN_KERNEL), LEAST_OVERHEAD_SHARE, 0 },
	};

	for (size_t i = 0; i < LENGTH(kinds); i++) {
		const enum spending spending = (enum spending)__builtin_ctz(kinds[i].spendings);
		const double mean = job_mean(job, spending), saving = mean - kinds[i].explained;

		if (!search_matters(search, saving) || saving < kinds[i].least_share * job->duration)
			continue;

		const struct culprit culprit = search_worst(
			search, (struct culprit_search){ kinds[i].spendings,
							 .by_caller = spending == SPENT_ALLOCATING });

		search_add(search,
		    (struct finding){ kinds[i].kind, kinds[i].title,
				      SAY(search, "%s %s for %s.%s%s", search_subject(search), kinds[i].verb,
					  TIME(search, mean),
					  spending == SPENT_QUEUED ? "" : search_blame(search, &culprit, mean),
					  kinds[i].advice),
				      saving, spending == SPENT_QUEUED ? EVIDENCE_QUEUE : EVIDENCE_STACKS,
				      .function = spending == SPENT_IN_KERNEL ? culprit.caller ?: culprit.call : culprit.call ?: culprit.caller });
	}
}

void findings_find(struct findings *findings, const struct culprits *culprits, const struct balance *balance,
		   const struct constructs *constructs)
{
	struct search search = { findings, culprits->job, culprits, balance, .constructs = constructs };

	*findings = (struct findings){ 0 };
	if (search.job->duration <= 0 || search.job->threads <= 0)
		return;
	find_late_start(&search);
	find_constructs(&search);
	find_imbalance(&search);
	find_unseen(&search);
	find_mpi(&search);
	find_serial_code(&search);
	find_io(&search);
	find_plain(&search);
}
