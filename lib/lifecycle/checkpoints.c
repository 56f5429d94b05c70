/* checkpoints.c - decides when a checkpoint is due. ipp(1) states the rules. */
#include "lib/lifecycle/checkpoints.h"

#include "lib/base/sys.h"
#include "lib/dump/dump.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/axis.h"
#include "lib/record/recorder.h"

#include <errno.h>

#define NEVER UINT64_MAX
#define LEAST_INTERVAL_NS (1900 * NS_PER_MS) /* so that writing it still ends within two seconds */
#define NS_PER_RANK (50 * NS_PER_MS)
#define RERUN_NS (200 * NS_PER_MS) /* so that the empty one is soon replaced */
#define RETRY_NS (20 * NS_PER_MS)
#define FIRST_COST_NS NS_PER_MS /* this and NS_PER_NODE are guesses, until one has been written */

enum {
	INTERVAL_PART = 10,     /* of the run so far */
	COST_PART = 240,        /* of the run, which leaves some of the 0.5% for watching the resident size */
	GROWTH_COST_PART = 500, /* most programs grow in their first seconds, far from any limit */
	NS_PER_NODE = 250,
	PREPARATION_NS = 100000, /* what dump_checkpoint() does not measure */
	UNKNOWN_JOB_FACTOR = 4,
};

_Atomic uint64_t checkpoints_due_ns = NEVER;

static struct {
	_Atomic bool is_on, is_claimed, has_grown, is_urgent;
	bool has_complained;
	uint64_t by_time_ns;               /* when the next is due if the process does not grow */
	uint64_t job_interval_ns;          /* the least, so that all ranks together spare the file system */
	uint64_t job_allows_ns;            /* when that lets this rank write again */
	uint64_t spent_ns, cost_ns, nodes; /* `nodes` is the size of the profile that cost `cost_ns` */
} plan;

/* A point of the time axis takes about as long to write as a node. */
static uint64_t profile_size(void)
{
	return tree_nodes.taken + axis_bytes() / sizeof(struct axis_point);
}

/* One slow write is paid for afterwards, but does not set the price of the next. */
static uint64_t expected_cost_ns(void)
{
	uint64_t nodes = profile_size(), more = nodes > plan.nodes ? nodes - plan.nodes : 0;

	return plan.cost_ns + more * NS_PER_NODE;
}

static uint64_t next_due_ns(void)
{
	const uint64_t cost_ns = plan.spent_ns + expected_cost_ns(),
		       by_time_ns = larger(plan.by_time_ns, cost_ns * COST_PART);

	if (!plan.is_on || plan.is_urgent)
		return plan.is_on ? 0 : NEVER;
	return plan.has_grown ? smaller(by_time_ns, larger(plan.job_allows_ns, cost_ns * GROWTH_COST_PART))
			      : by_time_ns;
}

void checkpoints_start(void)
{
	const struct job *job = &process.job;
	const uint64_t ranks = !job->is_parallel ? 1 : job->size ?: UNKNOWN_JOB_FACTOR * (job->rank + 1),
		       place = job->is_parallel ? job->rank + 1 : 1;

	plan = (__typeof__(plan)){
		.is_on = !process.options.no_checkpoint,
		.by_time_ns = larger(LEAST_INTERVAL_NS, ranks * NS_PER_RANK) / ranks * place,
		.job_interval_ns = ranks * NS_PER_RANK,
		.job_allows_ns = place * NS_PER_RANK,
		.cost_ns = FIRST_COST_NS,
		.nodes = process.forked && !process.options.keep_on_fork ? tree_nodes.taken : 0,
	};
	if (plan.is_on && dump_supersede_earlier_run())
		plan.by_time_ns = smaller(plan.by_time_ns, RERUN_NS);
	checkpoints_due_ns = next_due_ns();
}

/* Returns false if it has to be tried again. A failure counts as an attempt, since the disk may have room
 * later. */
static bool write_checkpoint(uint64_t began_ns)
{
	const uint64_t nodes = profile_size();
	const bool had_grown = atomic_exchange(&plan.has_grown, false),
		   was_urgent = atomic_exchange(&plan.is_urgent, false);
	uint64_t cost_ns = 0;
	const int rc = dump_checkpoint(&cost_ns);

	if (rc == -EBUSY) {
		plan.has_grown |= had_grown;
		plan.is_urgent |= was_urgent;
		return false;
	}
	if (rc == DUMP_HAS_NO_CHECKPOINT)
		plan.is_on = false;
	else if (rc < 0 && !plan.has_complained)
		log_notice("warning: a checkpoint cannot be written, so SIGKILL may leave no profile: %s",
			   sys_error_text(rc));
	plan.has_complained |= rc < 0;
	plan.spent_ns += cost_ns += PREPARATION_NS;
	plan.cost_ns = cost_ns < 2 * expected_cost_ns() ? cost_ns : 2 * expected_cost_ns();
	plan.nodes = nodes;
	plan.job_allows_ns = began_ns + plan.job_interval_ns;
	plan.by_time_ns =
		larger(plan.job_allows_ns, began_ns + larger(LEAST_INTERVAL_NS, began_ns / INTERVAL_PART));
	return true;
}

void checkpoints_poll(void)
{
	const uint64_t age_ns = process_age_ns();

	if (!checkpoints_are_due(age_ns) || recorder_is_in_hook() || process_in_vfork_child())
		return;

	const uint64_t mask = sys_block_signals();

	if (!atomic_exchange(&plan.is_claimed, true)) {
		const bool is_done = age_ns < next_due_ns() || write_checkpoint(age_ns);

		checkpoints_due_ns = is_done ? next_due_ns() : age_ns + RETRY_NS;
		plan.is_claimed = false;
	}
	sys_restore_signals(mask);
}

/* If another thread is writing one, it takes these flags into account when it has finished. */
void checkpoints_hasten(bool is_urgent)
{
	plan.has_grown = true;
	plan.is_urgent |= is_urgent;
	if (plan.is_on)
		checkpoints_due_ns = 0;
}
