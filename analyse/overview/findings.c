/* findings.c - each function here looks for one kind of fault. They come in the order of cause and effect:
 * time that one has explained, such as the waiting in MPI that an imbalance causes, is not offered again by a
 * later one. */
#include "analyse/overview/findings.h"

#include <math.h>

#include "analyse/base/names.h"
#include "analyse/model/amount_text.h"
#include "analyse/transform/spread.h"

enum { NAME_WIDTH = 60, LEAST_TICKS = 10, SMALL_BYTES = 4096, MANY_CALLS = 1000 };

#define LEAST_OVERHEAD_SHARE 0.2 /* of MPI, the kernel and the allocator, which no job can do without */
#define MOST_OF_IMBALANCE 0.7
#define SHORT_REGION_NS 50e3
#define USUAL_MPI_START_NS 1e9 /* any job takes a while in MPI_Init(), mostly asleep */

struct search {
	struct findings *findings;
	const struct job *job;
	const struct culprits *culprits;
	const struct balance *balance;
	const struct constructs *constructs;
	double of_members, of_openmp; /* the waiting that imbalances explain, however small they are */
};

#define SAY(search, ...) strings_format((search)->job->profile->strings, __VA_ARGS__)
#define TIME(ns) amount_text(UNIT_NANOSECONDS, ns).text
#define BYTES(bytes) amount_text(UNIT_BYTES, bytes).text
#define NUMBER(count) amount_text(UNIT_COUNT, count).text

static bool matters(const struct search *search, double saving)
{
	const struct job *job = search->job;

	return saving >= job->duration * FINDINGS_LEAST_PERCENT / 100 && saving >= FINDINGS_LEAST_SAVING_NS &&
	       (!job->samples || saving * job->threads >= LEAST_TICKS * (double)job->samples->counter.period);
}

static void add(struct search *search, struct finding finding)
{
	struct findings *findings = search->findings;
	uint32_t at = findings->count < FINDINGS_MOST ? findings->count++ : FINDINGS_MOST;

	finding.saving = fmin(finding.saving, search->job->duration);
	for (; at && findings->items[at - 1].saving < finding.saving; at--)
		if (at < FINDINGS_MOST)
			findings->items[at] = findings->items[at - 1];
	if (at < FINDINGS_MOST)
		findings->items[at] = finding;
}

static const char *name_of(const struct search *search, const struct function *function)
{
	return name_shorten(function->name, NAME_WIDTH, search->job->profile->strings);
}

static struct culprit worst(const struct search *search, struct culprit_search wanted)
{
	struct culprit culprit = { 0 };

	culprits_find(search->culprits, wanted, &culprit, 1);
	return culprit;
}

/* Returns a sentence that begins with a blank, or "". `whole` is the time of one thread. */
static const char *blame(const struct search *search, const struct culprit *culprit, double whole)
{
	const double percent = fmin(100 * culprit->time / (whole * search->job->threads), 100);
	const bool has_call = culprit->call && culprit->call->symbol[0] != '[';

	if (!culprit->caller && !has_call)
		return "";
	if (!culprit->caller || !has_call)
		return SAY(search, " %.0f%% of that is in %s.", percent,
			   name_of(search, culprit->caller ?: culprit->call));
	return SAY(search, " %.0f%% of that is in %s, called by %s.", percent, name_of(search, culprit->call),
		   name_of(search, culprit->caller));
}

static const char *subject(const struct search *search)
{
	return search->job->threads < 1.5 * search->job->runs ? "The program" : "The average thread";
}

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
			sentence =
				SAY(search, " %s takes from %s to %s.",
				    name_of(search, &per_member.view.functions.items[function]),
				    TIME((double)spread->min * period), TIME((double)spread->max * period));
		free(spreads);
	}
	member_costs_close(&per_member);
	return sentence;
}

/* The balance of OpenMP's threads is a matter of each construct. */
static void find_imbalance(struct search *search)
{
	const struct balance *balance = search->balance;
	const struct job *job = search->job;
	const char *kind = balance->is_of_ranks ? "rank" : "thread";
	const double standing = balance->max - balance->mean, moving = balance_hidden(balance);

	if (balance->members.count < 2 || (!balance->is_of_ranks && search->constructs->list.count))
		return;
	search->of_members = standing + moving;
	if (!balance->is_noise &&
	    (matters(search, standing) || (standing >= moving && matters(search, standing + moving))))
		add(search,
		    (struct finding){
			    SAY(search, "%s-imbalance", kind),
			    SAY(search, "load imbalance between %ss", kind),
			    SAY(search, "The slowest, %s, works for %s, and the average %s for %s.%s",
				balance_member_name(balance, job, balance->slowest), TIME(balance->max), kind,
				TIME(balance->mean), blame_imbalance(search)),
			    matters(search, moving) ? standing : standing + moving,
			    .evidence = EVIDENCE_IMBALANCE });
	if (balance->is_of_ranks && balance->stretches[0].excess &&
	    (matters(search, moving) || (moving > standing && matters(search, standing + moving))))
		add(search,
		    (struct finding){ "moving-imbalance", "load imbalance that moves between ranks",
				      SAY(search, "The totals hide it: %s.", balance_movement(balance, job)),
				      matters(search, standing) ? moving : standing + moving,
				      EVIDENCE_IMBALANCE, .bins = balance->stretches[0].bins });
}

static const char *traffic_of(const struct search *search, const struct culprit *culprit, const char *small)
{
	if (!culprit->calls)
		return "";
	if (!culprit->bytes)
		return SAY(search, " It is called %s times.", NUMBER(culprit->calls));
	return SAY(search, " It is called %s times, with %s on average%s.", NUMBER(culprit->calls),
		   BYTES(culprit->bytes / culprit->calls),
		   culprit->calls >= MANY_CALLS && culprit->bytes < SMALL_BYTES * culprit->calls ? small
												 : "");
}

/* The time of a thread that calls MPI, which need not be every thread. */
static double mean_of_callers(const struct job *job, enum spending spending)
{
	const uint32_t ranks = job->rank_count * job->runs;

	return fmin(job_mean(job, spending) * job->threads / fmin(fmax(ranks, 1), job->threads),
		    job->duration);
}

static void find_mpi(struct search *search)
{
	const struct job *job = search->job;
	const double in_calls = mean_of_callers(job, SPENT_IN_MPI),
		     starting = mean_of_callers(job, SPENT_STARTING_MPI);
	const double saving = in_calls - (search->balance->is_of_ranks ? search->of_members : 0);

	if (matters(search, saving) && saving >= LEAST_OVERHEAD_SHARE * job->duration) {
		const struct culprit culprit =
			worst(search, (struct culprit_search){ .spendings = SPENT(SPENT_IN_MPI) });

		add(search,
		    (struct finding){
			    "mpi", "MPI communication",
			    SAY(search, "The average rank spends %s in MPI%s.%s%s", TIME(in_calls),
				saving < in_calls * 0.9 ? SAY(search, ", and imbalance explains only %s",
							      TIME(in_calls - saving))
							: "",
				blame(search, &culprit, job_mean(job, SPENT_IN_MPI)),
				job->mpi_time ? traffic_of(search, &culprit,
							   "; fewer and larger messages would be faster")
					      : " --mpi would count the calls and bytes."),
			    saving, job->mpi_time ? EVIDENCE_MESSAGES : EVIDENCE_STACKS,
			    .function = culprit.call });
	}
	if (matters(search, starting - USUAL_MPI_START_NS - search->of_members))
		add(search,
		    (struct finding){ "mpi-start", "starting and ending MPI",
				      SAY(search,
					  "The average rank spends %s in MPI_Init and MPI_Finalize, waiting "
					  "for other ranks included.",
					  TIME(starting)),
				      starting - USUAL_MPI_START_NS - search->of_members, EVIDENCE_STACKS,
				      .function = worst(search,
							(struct culprit_search){
								.spendings = SPENT(SPENT_STARTING_MPI) })
							  .call });
}

static const char *explain_construct(const struct search *search, const struct construct *construct)
{
	const double each =
		construct->openings ? (construct->mean + construct->barrier) / construct->openings : INFINITY;

	if (2 * (construct->max - construct->mean) >= construct->saving)
		return SAY(search, "its %.0f threads work for %s to %s", construct->threads,
			   TIME(construct->min), TIME(construct->max));
	return SAY(search,
		   "its %.0f threads wait at barriers for %s each, though their work adds up evenly; %s",
		   construct->threads, TIME(construct->barrier),
		   each < SHORT_REGION_NS ? SAY(search, "it is opened %s times for only %s each",
						NUMBER(construct->openings), TIME(each))
					  : "the imbalance moves, or the barriers are too many");
}

static void find_constructs(struct search *search)
{
	const struct constructs *constructs = search->constructs;
	const struct construct *first = NULL;
	double saving = 0;

	for (const struct construct *each = constructs->list.items; each < array_end(&constructs->list);
	     each++) {
		search->of_openmp += each->saving;
		saving += each->is_noise ? 0 : each->saving;
		first = first || each->is_noise ? first : each;
	}
	if (!first || !matters(search, saving))
		return;

	const char *name = construct_name(first, NAME_WIDTH * 3 / 2, search->job->profile->strings);

	add(search, (struct finding){ "openmp-imbalance", "waiting at OpenMP barriers",
				      first->saving < 0.9 * saving
					      ? SAY(search, "The worst construct is %s, with %s: %s.", name,
						    TIME(first->saving), explain_construct(search, first))
					      : SAY(search, "The construct is %s: %s.", name,
						    explain_construct(search, first)),
				      saving, .evidence = EVIDENCE_CONSTRUCTS });
}

/* This needs no sight of the idle workers, which may be asleep. */
static void find_serial_code(struct search *search)
{
	const struct job *job = search->job;
	const unsigned computing = SPENT(SPENT_COMPUTING) | SPENT(SPENT_IN_KERNEL) | SPENT(SPENT_ALLOCATING);
	double serial = 0, openers = 0, threads = 0;

	for (const struct lane *lane = job->lanes.items; lane < array_end(&job->lanes); lane++) {
		threads += lane->is_openmp ? lane->threads : 0;
		openers += lane->is_openmp && lane->thread == 1 ? lane->threads : 0;
	}
	for (uint32_t place = 0; job->samples && openers && place < job->samples->amounts.count; place++) {
		const struct lane *lane = job_lane(job, place);

		if (lane && lane->is_openmp && lane->thread == 1 &&
		    !job->bodies.innermost[job->profile->places.items[place].node] &&
		    (computing & SPENT(job_spending(job, job->samples, place))))
			serial += (double)job->samples->amounts.items[place].value / openers;
	}

	const double saving = serial ? serial * (1 - openers / threads) : 0;

	if (!matters(search, saving))
		return;

	const struct culprit culprit =
		worst(search, (struct culprit_search){ computing, .is_serial = true, .by_caller = true });

	add(search,
	    (struct finding){ "openmp-serial", "serial code between OpenMP regions",
			      SAY(search,
				  "One thread of %.0f computes alone for %s, while the rest are idle.%s",
				  threads / openers, TIME(serial),
				  blame(search, &culprit, serial * openers / job->threads)),
			      saving, EVIDENCE_STACKS, .function = culprit.caller });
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
	if (!matters(search, longest))
		return;

	const char *path = slowest_path(job);
	const struct culprit culprit =
		worst(search, (struct culprit_search){ SPENT(SPENT_IN_IO), .path = path });

	add(search,
	    (struct finding){ "io", "I/O",
			      SAY(search, "%s spends %s reading and writing%s%s.%s%s",
				  longest > 1.5 * mean ? "One thread" : subject(search), TIME(longest),
				  path ? ", most of all on " : "", path ?: "", blame(search, &culprit, mean),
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
		  "waits to enter a critical section or take a lock", "", SPENT(SPENT_AT_CRITICAL), 0, 0 },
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

		if (!matters(search, saving) || saving < kinds[i].least_share * job->duration)
			continue;

		const struct culprit culprit =
			worst(search, (struct culprit_search){ kinds[i].spendings,
							       .by_caller = spending == SPENT_ALLOCATING });

		add(search,
		    (struct finding){ kinds[i].kind, kinds[i].title,
				      SAY(search, "%s %s for %s.%s%s", subject(search), kinds[i].verb,
					  TIME(mean),
					  spending == SPENT_QUEUED ? "" : blame(search, &culprit, mean),
					  kinds[i].advice),
				      saving, spending == SPENT_QUEUED ? EVIDENCE_QUEUE : EVIDENCE_STACKS,
				      .function = culprit.caller ?: culprit.call });
	}
}

/* OpenMP's workers sleep whenever they wait for long, and other threads that count may end early. So it is
 * the time of the threads that lead, less what would have them sleep. */
static void find_unseen(struct search *search)
{
	const struct job *job = search->job;
	double unseen = 0, threads = 0;

	for (const struct lane *lane = job->lanes.items; lane < array_end(&job->lanes); lane++) {
		if (lane->is_counted && (!lane->is_openmp || lane->thread == 1)) {
			unseen += lane->spent[SPENT_UNSEEN];
			threads += lane->span / job->duration;
		}
	}

	const double mean = threads ? unseen / threads : 0;
	const double saving = mean - search->of_members - search->of_openmp -
			      (job->has_ranks && !job->mpi_time ? USUAL_MPI_START_NS / 2 : 0);

	if (job->samples && !job->was_paused && matters(search, saving))
		add(search, (struct finding){ "not-running", "sleeping or waiting",
					      SAY(search,
						  "%s does not run for %s. It may sleep, or wait for a lock, "
						  "a disk or a CPU; CPU time does not say which.",
						  subject(search), TIME(mean)),
					      saving, .evidence = EVIDENCE_NEEDS_RERUN });
}

void findings_find(struct findings *findings, const struct culprits *culprits, const struct balance *balance,
		   const struct constructs *constructs)
{
	struct search search = { findings, culprits->job, culprits, balance, .constructs = constructs };

	*findings = (struct findings){ 0 };
	if (!search.job->duration || !search.job->threads)
		return;
	find_imbalance(&search);
	find_mpi(&search);
	find_constructs(&search);
	find_serial_code(&search);
	find_io(&search);
	find_plain(&search);
	find_unseen(&search);
}
