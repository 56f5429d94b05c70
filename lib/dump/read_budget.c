/* read_budget.c - the limits on reading binaries. ipp-dump(5) states them. */
#include "lib/dump/read_budget.h"

#include "lib/base/sys.h"
#include "lib/options/values.h"
#include "lib/process/process.h"

#include <string.h>

enum {
	FREE_BYTES = 512 << 10,
	NS_PER_BYTE = 250, /* a byte costs about 1 ns, so reading takes under 1% of the time */
	CHECKPOINT_PART = 4,
	FIRST_RANKS = 16,
	SPREAD_RANKS = 16,
	EXIT_MS = 2000,
	SNAPSHOT_MS = 100, /* the host's threads wait meanwhile */
	KILLED_MS = 40,    /* a launcher's SIGKILL may follow in a fifth of a second */
};

static struct {
	uint64_t allowance, patience_ns;
	uint64_t spent[2][READ_PURPOSES]; /* by whether it was for checkpoints */
	uint64_t deadlines_ns[READ_PURPOSES];
	bool is_checkpoint;
	bool has_reader;
} budget;

/* The first ranks that are profiled read, and so do some that are spread over the job, since ranks may have
 * different tasks. An odd stride does not fall on the same core of each node. */
static bool rank_reads(const struct job *job, const char *chosen)
{
	uint64_t rank = 0;

	for (unsigned i = 0; i < FIRST_RANKS && rank <= job->rank; i++, rank++) {
		rank = chosen ? values_next_rank(chosen, rank) : rank;
		if (rank >= job->rank)
			return true;
	}
	return job->size ? job->rank % (job->size / SPREAD_RANKS | 1) == 0 : !(job->rank & (job->rank - 1));
}

void read_budget_begin(const char *end, uint64_t cpu_ns)
{
	budget.is_checkpoint = !strcmp(end, "checkpoint");

	const bool is_snapshot = budget.is_checkpoint || !strcmp(end, "snapshot"),
		   is_orderly = !strcmp(end, "exit") || !strcmp(end, "exec");
	const uint64_t age_ns = process_age_ns();

	budget.has_reader = !process.job.is_parallel || rank_reads(&process.job, process.options.ranks);
	budget.allowance = FREE_BYTES + (cpu_ns > age_ns ? cpu_ns : age_ns) / NS_PER_BYTE;
	budget.allowance /= budget.is_checkpoint ? CHECKPOINT_PART : 1;
	budget.patience_ns = NS_PER_MS * (is_snapshot ? SNAPSHOT_MS : is_orderly ? EXIT_MS : KILLED_MS);
	memset(budget.deadlines_ns, 0, sizeof(budget.deadlines_ns));
	/* All snapshots share one allowance, and so do all checkpoints. They cannot use up that of the final
	 * dump. */
	if (!is_snapshot)
		memset(budget.spent, 0, sizeof(budget.spent));
}

bool read_budget_has_reader(void)
{
	return budget.has_reader;
}

bool read_budget_take(enum read_purpose purpose, uint64_t bytes)
{
	if (!budget.has_reader || bytes > budget.allowance ||
	    budget.spent[budget.is_checkpoint][purpose] > budget.allowance - bytes)
		return false;
	budget.spent[budget.is_checkpoint][purpose] += bytes;
	return true;
}

uint64_t read_budget_deadline_ns(enum read_purpose purpose)
{
	if (!budget.deadlines_ns[purpose])
		budget.deadlines_ns[purpose] = sys_clock_ns(CLOCK_MONOTONIC) + budget.patience_ns;
	return budget.deadlines_ns[purpose];
}

void read_budget_after_fork(void)
{
	memset(budget.spent, 0, sizeof(budget.spent));
}
