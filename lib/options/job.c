/* job.c - finds the rank and the job's size in the environment. */
#include "lib/options/job.h"

#include "lib/options/values.h"

#include <stdlib.h>

/* The first row whose rank variable is set counts. MPI's rows come before Slurm's: an mpirun inside a Slurm
 * job starts its daemons through srun, and the ranks inherit their daemon's SLURM_PROCID. */
static const struct rank_variables {
	const char *rank, *size;
	/* The shell of `srun --pty` has these as rank 0 of 1, and the ranks of a job that is started from it
	 * inherit them. So a later row counts instead if it shows a parallel job. */
	enum { USUAL, MAY_BE_STALE, OF_SLURM } kind;
} rank_variables[] = {
	{ "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", USUAL },
	{ "PMI_RANK", "PMI_SIZE", MAY_BE_STALE },
	{ "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", USUAL },
	{ "FLUX_TASK_RANK", "FLUX_JOB_SIZE", USUAL },
	{ "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", USUAL },
	{ "PMIX_RANK", NULL, MAY_BE_STALE },
	{ "PMI_ID", NULL, USUAL },
	{ "PALS_RANKID", NULL, USUAL },
	{ "ALPS_APP_PE", NULL, USUAL },
	{ "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", OF_SLURM },
};

static bool number_in(const char *variable, uint64_t *value)
{
	const char *text = variable ? getenv(variable) : NULL;

	return text && values_number(text, value) && *value <= INT32_MAX;
}

/* SLURM_PROCID is a rank only inside a job step, as a batch script has it too. salloc's shell counts as a
 * step, but with an id near 2^32, which number_in() refuses. */
static bool is_in_step(void)
{
	uint64_t step;

	return number_in("SLURM_STEP_ID", &step);
}

static struct job job_of(const struct rank_variables *row, uint64_t rank)
{
	const char *namespace = getenv("PMIX_NAMESPACE");
	bool is_from_srun = row->kind == MAY_BE_STALE && !row->size && namespace &&
			    text_starts_with(namespace, "slurm.pmix.");
	uint64_t size, task;

	if (is_from_srun && number_in("SLURM_PROCID", &task)) /* a later srun may have set no PMIX_RANK */
		rank = task;
	if (!number_in(is_from_srun ? "SLURM_STEP_NUM_TASKS" : row->size, &size) || size <= rank)
		size = 0;

	/* PRRTE, the launcher of Open MPI 5, waits a quarter of a second. Earlier versions wait a second. */
	return (struct job){ rank, size, true, size != 1, .grace_ms = getenv("PRTE_LAUNCHED") ? 220 : 800 };
}

struct job job_find(void)
{
	struct job job = { 0 };

	for (const struct rank_variables *row = rank_variables; row < rank_variables + COUNT(rank_variables);
	     row++) {
		uint64_t rank;

		if (!number_in(row->rank, &rank) || (row->kind == OF_SLURM && !is_in_step()))
			continue;
		job = job_of(row, rank);
		if (job.is_parallel || row->kind != MAY_BE_STALE)
			break;
	}
	return job;
}

bool job_is_chosen(const struct job *job, const struct options *options)
{
	return !options->ranks || !job->has_rank || values_next_rank(options->ranks, job->rank) == job->rank;
}

bool job_leads(const struct job *job, const struct options *options)
{
	return !job->is_parallel || job->rank == (options->ranks ? values_next_rank(options->ranks, 0) : 0);
}

bool job_is_inner(const struct job *job, const struct options *options)
{
	return job->is_parallel && options->run.rank_mark != job->rank + 1;
}
