#include "analyse/overview/overview.h"

#include <math.h>

#include "analyse/model/runs.h"

#define LEAST_SHOWN_SHARE 0.005

#define SAY(overview, ...) strings_format((overview)->job.profile->strings, __VA_ARGS__)

static double sum_of(const struct job *job, unsigned spendings)
{
	double sum = 0;

	for (uint32_t i = 0; i < job->lanes.count; i++)
		for (unsigned spending = 0; spending < SPENDINGS; spending++)
			sum += spendings & SPENT(spending) ? job->lanes.items[i].spent[spending] : 0;
	return sum;
}

static bool has_openmp(const struct job *job)
{
	for (uint32_t i = 0; i < job->lanes.count; i++)
		if (lane_is_worker(&job->lanes.items[i]))
			return true;
	return false;
}

static const char *part_remark(const struct overview *overview, unsigned spendings)
{
	const struct job *job = &overview->job;
	const double starting = sum_of(job, SPENT(SPENT_STARTING_MPI)) / overview->thread_time;
	const double in_kernel = sum_of(job, SPENT(SPENT_IN_KERNEL)) / overview->thread_time;

	if ((spendings & SPENT(SPENT_STARTING_MPI)) && starting >= 2 * LEAST_SHOWN_SHARE)
		return SAY(overview, "%.0f%% is MPI_Init and MPI_Finalize", 100 * starting);
	if ((spendings & SPENT(SPENT_IN_KERNEL)) && in_kernel >= 10 * LEAST_SHOWN_SHARE)
		return SAY(overview, "%.0f%% is in the kernel", 100 * in_kernel);
	return NULL;
}

/* A part that the modes can tell is shown even if it is nothing, unless the job cannot have it. */
static void find_parts(struct overview *overview)
{
	const struct job *job = &overview->job;
	const struct {
		const char *key, *name;
		unsigned spendings;
		bool is_always_shown;
	} parts[OVERVIEW_MOST_PARTS] = {
		{ "computing", "Computing",
		  SPENT(SPENT_COMPUTING) | SPENT(SPENT_IN_KERNEL) | SPENT(SPENT_ALLOCATING), job->samples },
		{ "mpi", "MPI", SPENT(SPENT_IN_MPI) | SPENT(SPENT_STARTING_MPI),
		  job->mpi_time || (job->samples && job->has_ranks) },
		{ "openmp", "OpenMP waits",
		  SPENT(SPENT_AT_BARRIER) | SPENT(SPENT_AT_CRITICAL) | SPENT(SPENT_IDLE),
		  job->samples && has_openmp(job) },
		{ "io", "I/O", SPENT(SPENT_IN_IO), job->io_time || job->sees_waiting },
		{ "locks", "Locks", SPENT(SPENT_AT_LOCK), job->sees_waiting },
		{ "cpu-queue", "Waiting for a CPU", SPENT(SPENT_QUEUED), false },
		{ "waiting", "Other waiting", SPENT(SPENT_WAITING), job->sees_waiting },
		{ job->samples ? "not-running" : "unknown", job->samples ? "Not running" : "Not told apart",
		  SPENT(SPENT_UNSEEN), !job->sees_waiting },
		{ "profiler", "ipp's own work", SPENT(SPENT_BY_PROFILER), false },
	};

	overview->thread_time = sum_of(job, ~0U);
	for (size_t i = 0; overview->thread_time > 0 && i < LENGTH(parts); i++) {
		const double share = sum_of(job, parts[i].spendings) / overview->thread_time;

		if (parts[i].is_always_shown || share >= LEAST_SHOWN_SHARE)
			overview->parts[overview->part_count++] =
				(struct overview_figure){ parts[i].key, parts[i].name, share,
							  part_remark(overview, parts[i].spendings) };
	}
}

static void add_efficiency(struct overview *overview, const char *key, const char *name, double share,
			   const char *remark)
{
	overview->efficiencies[overview->efficiency_count++] =
		(struct overview_figure){ key, name, fmin(share, 1), remark };
}

static void find_efficiencies(struct overview *overview)
{
	const struct balance *balance = &overview->balance;
	const struct job *job = &overview->job;
	const char *member = balance->is_of_ranks ? "rank" : "thread";

	if (balance->members.count < 2 || balance->max <= 0)
		return;
	add_efficiency(overview, "load-balance", "Load balance", balance->mean / balance->max,
		       SAY(overview, "the average %s's useful time over the slowest's", member));
	if (balance->max_over_time > 0)
		add_efficiency(overview, "balance-over-time", "Balance over time",
			       balance->mean / balance->max_over_time,
			       SAY(overview, "the same within each step of %s",
				   overview->job.spell(UNIT_NANOSECONDS, balance->step).text));
	add_efficiency(overview, "communication", "Communication efficiency", balance->max / job->duration,
		       SAY(overview, "the slowest %s's useful time over the run's", member));
	add_efficiency(overview, "parallel", "Parallel efficiency", balance->mean / job->duration,
		       "load balance times communication efficiency");
	if (!balance->is_of_ranks || !job->samples || !has_openmp(job))
		return;

	double useful = 0, threads = 0;

	for (const struct lane *lane = job->lanes.items; lane < array_end(&job->lanes); lane++) {
		useful += lane->is_openmp ? lane_useful(lane) : 0;
		threads += lane->is_openmp ? lane->threads : 0;
	}
	add_efficiency(overview, "openmp", "OpenMP efficiency", useful / threads / balance->mean,
		       "the average thread's useful time over its rank's");
}

static double share_of(const struct overview *overview, unsigned spendings)
{
	return overview->thread_time > 0 ? sum_of(&overview->job, spendings) / overview->thread_time : 0;
}

static void advise(struct overview *overview, bool is_wanted, const char *sentence)
{
	if (is_wanted)
		overview->advice = overview->advice ? SAY(overview, "%s %s", overview->advice, sentence)
						    : SAY(overview, "%s", sentence);
}

static void find_advice(struct overview *overview)
{
	const struct job *job = &overview->job;

	advise(overview, job->was_paused,
	       "The samples cover only a part of the CPU time, as after a pause, and the rest counts as not "
	       "running.");
	advise(overview, !job->samples, "Record with -pr to tell computing and each kind of waiting apart.");
	advise(overview, job->samples && !job->sees_waiting,
	       "CPU time shows waiting only where it spins; record with -pr to see for what the threads "
	       "sleep.");
	advise(overview, job->rank_count > 1 && !job->mpi_time, "--mpi adds exact calls and bytes.");
	advise(overview,
	       !job->io_time &&
		       (!job->sees_waiting || share_of(overview, SPENT(SPENT_IN_IO)) >= LEAST_SHOWN_SHARE),
	       "--io adds the exact I/O, by file.");
}

static const char *counted(const struct overview *overview, double count, const char *one, const char *many)
{
	return SAY(overview, "%s %s", overview->job.spell(UNIT_COUNT, round(count)).text,
		   round(count) == 1 ? one : many);
}

static void find_headline(struct overview *overview)
{
	const struct job *job = &overview->job;
	const uint32_t processes = job->profile->processes.count / job->runs;
	const struct process *busiest = NULL;
	double threads = 0;

	for (const struct process *each = job->profile->processes.items;
	     each < array_end(&job->profile->processes); each++)
		busiest = !busiest || process_cpu_ns(each) > process_cpu_ns(busiest) ? each : busiest;
	overview->program = busiest && busiest->program ? busiest->program : "The program";
	for (const struct lane *lane = job->lanes.items; lane < array_end(&job->lanes); lane++)
		threads += lane->is_counted && lane->thread != ABSENT ? lane->threads / job->runs : 0;
	overview->headline = SAY(
		overview, "%s%s%s%s%s", overview->job.spell(UNIT_NANOSECONDS, job->duration).text,
		job->has_ranks  ? SAY(overview, ", %s", counted(overview, job->rank_count, "rank", "ranks"))
		: processes > 1 ? SAY(overview, ", %s", counted(overview, processes, "process", "processes"))
				: "",
		overview->hosts.count > 1
			? SAY(overview, " on %s", counted(overview, overview->hosts.count, "host", "hosts"))
			: "",
		threads > 0 && job->samples
			? SAY(overview, ", %s at work", counted(overview, threads, "thread", "threads"))
			: "",
		job->runs > 1 ? SAY(overview, "; the mean of %u runs", job->runs) : "");
}

static void find_verdict(struct overview *overview)
{
	const struct job *job = &overview->job;

	if (overview->findings.count)
		return;
	if (!job->samples && !job->mpi_time && !job->io_time)
		overview->verdict = "No findings are possible, since no mode has recorded time.";
	else if (job->duration < FINDINGS_LEAST_SAVING_NS * 100 / FINDINGS_LEAST_PERCENT)
		overview->verdict = "No findings, but so short a run can show little.";
	else
		overview->verdict = SAY(
			overview, "No findings: nothing that these modes can see would save %d%% of the run.",
			FINDINGS_LEAST_PERCENT);
}

int overview_make(struct overview *overview, const struct view_spec *spec, const struct rank_rows *rows,
		  job_spelling_fn *spell, struct error *err)
{
	const struct culprit_search computing = {
		SPENT(SPENT_COMPUTING) | SPENT(SPENT_IN_KERNEL) | SPENT(SPENT_ALLOCATING), .by_caller = true
	};

	*overview = (struct overview){ 0 };
	if (job_open(&overview->job, spec, rows, err) < 0)
		return -1;
	overview->job.spell = spell;
	balance_find(&overview->balance, &overview->job);
	constructs_find(&overview->constructs, &overview->job);
	culprits_open(&overview->culprits, &overview->job);
	findings_find(&overview->findings, &overview->culprits, &overview->balance, &overview->constructs);
	overview->function_count =
		culprits_find(&overview->culprits, computing, overview->functions, OVERVIEW_MOST_FUNCTIONS);
	overview_find_memory(overview);
	find_parts(overview);
	while (overview->function_count && overview->functions[overview->function_count - 1].time <
						   2 * LEAST_SHOWN_SHARE * overview->thread_time)
		overview->function_count--;
	find_efficiencies(overview);
	find_advice(overview);
	find_headline(overview);
	find_verdict(overview);
	return 0;
}

void overview_free(struct overview *overview)
{
	culprits_close(&overview->culprits);
	constructs_free(&overview->constructs);
	balance_free(&overview->balance);
	job_close(&overview->job);
	array_free(&overview->ranks);
	array_free(&overview->hosts);
}
