/* job.c - finds the rank and the job's size in the environment. */
#include "lib/options/job.h"

#include "lib/options/values.h"

#include <stdlib.h>

/* The first row whose rank variable is set counts. MPI's rows come before Slurm's: an mpirun inside a Slurm
 * job starts its daemons through srun, and the ranks inherit their daemon's SLURM_PROCID. */
static const struct rank_variables {
	const char *rank, *size;
	bool is_slurm;
} rank_variables[] = {
	{ "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", false },
	{ "PMI_RANK", "PMI_SIZE", false },
	{ "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", false },
	{ "PMIX_RANK", NULL, false },
	{ "PMI_ID", NULL, false },
	{ "PALS_RANKID", NULL, false },
	{ "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", true },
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

static uint64_t size_of(const struct rank_variables *row, uint64_t rank)
{
	const char *namespace = getenv("PMIX_NAMESPACE");
	bool is_from_srun = !row->size && namespace && text_starts_with(namespace, "slurm.pmix.");
	uint64_t size;

	return number_in(is_from_srun ? "SLURM_STEP_NUM_TASKS" : row->size, &size) && size > rank ? size : 0;
}

/* PRRTE, the launcher of Open MPI 5, waits a quarter of a second. Earlier versions wait a second. */
static unsigned grace_ms(void)
{
	return getenv("PRTE_LAUNCHED") ? 220 : 800;
}

struct job job_find(void)
{
	for (const struct rank_variables *row = rank_variables; row < rank_variables + COUNT(rank_variables);
	     row++) {
		uint64_t rank;

		if (number_in(row->rank, &rank) && (!row->is_slurm || is_in_step())) {
			uint64_t size = size_of(row, rank);

			return (struct job){ rank, size, true, size != 1, grace_ms() };
		}
	}
	return (struct job){ 0 };
}

bool job_is_chosen(const struct job *job, const struct options *options)
{
	return !options->ranks || !job->has_rank || values_next_rank(options->ranks, job->rank) == job->rank;
}

bool job_leads(const struct job *job, const struct options *options)
{
	return !job->is_parallel || job->rank == (options->ranks ? values_next_rank(options->ranks, 0) : 0);
}
