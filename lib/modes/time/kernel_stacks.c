/* kernel_stacks.c - keeps a thread's recent kernel stacks, and matches them with its ticks. */
#include "lib/modes/time/kernel_stacks.h"

#include "lib/base/arch_sampling.h"
#include "lib/base/arena.h"
#include "lib/base/sys.h"
#include "lib/modes/time/cpu.h"
#include "lib/modes/time/kernel_names.h"
#include "lib/options/event_kinds.h"
#include "lib/process/process.h"

#include <errno.h>
#include <sys/prctl.h>

/* Reading /proc/kallsyms takes 50 to 100 ms. That is worth it after MUCH_NS of kernel time, or after SOME_NS
 * if that is a third of all CPU time. */
#define MUCH_NS NS_PER_SECOND
#define SOME_NS (250 * NS_PER_MS)

enum {
	HISTORY_SIZE = 64,
	MAX_FRAMES = 48,
	RING_BYTES = 32 << 10,
	PERIOD_NS = 3001009 /* in step with no scheduler tick */
};

struct kernel_stack {
	uintptr_t pc, sp;
	bool is_used;
	size_t depth;
	uint64_t frames[MAX_FRAMES]; /* innermost first */
};

struct kernel_history {
	struct kernel_stack stacks[HISTORY_SIZE];
	size_t count;
};

static _Atomic uint64_t process_ns;
static _Atomic bool is_refused;

static int open_ring(struct kernel_stacks *stacks)
{
	struct event clock = event_kinds_clock(PERIOD_NS, false);
	struct event_ring_request request = { event_kinds_attributes(&clock), RING_BYTES, SYS_PAGE, 0 };

	/* A seccomp filter may kill the process for perf_event_open(), and the user has not asked for
	 * events. */
	if (SYS(prctl, PR_GET_SECCOMP) > 0)
		return -EACCES;
	request.attributes.sample_type = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER;
	request.attributes.sample_regs_user = arch_perf_registers();
	request.attributes.exclude_callchain_user = true;
	return event_ring_open(&stacks->ring, &request);
}

static bool is_worth_it(uint64_t kernel_ns)
{
	return kernel_ns >= MUCH_NS ||
	       (kernel_ns >= SOME_NS &&
		3 * kernel_ns >= sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - process.cpu_before_ns);
}

bool kernel_stacks_consider(struct kernel_stacks *stacks, uint64_t kernel_ns)
{
	if (stacks->was_tried || is_refused ||
	    !is_worth_it(atomic_fetch_add(&process_ns, kernel_ns) + kernel_ns))
		return false;
	stacks->was_tried = true;

	int rc = open_ring(stacks);

	if (rc == -EACCES || rc == -EPERM || rc == -ENOSYS)
		is_refused = true;
	if (rc == 0 && !stacks->history)
		stacks->history = arena_take_sparse(sizeof(*stacks->history));
	if (rc == 0 && (!stacks->history || !kernel_names_load()))
		event_ring_close(&stacks->ring);
	return rc == 0;
}

void kernel_stacks_end(struct kernel_stacks *stacks, bool in_fork)
{
	if (in_fork) {
		stacks->ring.page = NULL;
		process_ns = 0;
	}
	event_ring_close(&stacks->ring);
	stacks->was_tried = false;
	if (stacks->history)
		stacks->history->count = 0;
}

static void read_samples(struct kernel_stacks *stacks)
{
	uint64_t buffer[PERF_MAX_STACK_DEPTH + 16];
	struct event_sample sample;

	while (event_ring_next(&stacks->ring, buffer, sizeof(buffer), &sample)) {
		struct kernel_stack *stack =
			&stacks->history->stacks[stacks->history->count++ % HISTORY_SIZE];

		stack->pc = sample.at.pc - 1;
		stack->sp = sample.at.sp;
		stack->is_used = false;
		stack->depth = 0;
		for (size_t i = 0; i < sample.chain_length && stack->depth < MAX_FRAMES; i++)
			if (sample.chain[i] < (uint64_t)PERF_CONTEXT_MAX)
				stack->frames[stack->depth++] = sample.chain[i];
	}
}

/* Finds up to `most` stacks that were entered from the context's pc and sp and that no tick has used yet,
 * newest first. If there is none, it takes the newest used one. Returns how many it has found. */
static size_t find_matches(struct kernel_history *history, const ucontext_t *context, uint64_t most,
			   struct kernel_stack **matches)
{
	size_t count = 0;

	matches[0] = NULL;
	for (size_t age = 1; age <= HISTORY_SIZE && age <= history->count && count < most; age++) {
		struct kernel_stack *stack = &history->stacks[(history->count - age) % HISTORY_SIZE];

		if (stack->pc != *arch_context_slot(context, ARCH_PC) ||
		    stack->sp != *arch_context_slot(context, ARCH_SP))
			continue;
		if (!stack->is_used)
			matches[count++] = stack;
		else if (!matches[0])
			matches[0] = stack;
		stack->is_used = true;
	}
	return count ? count : matches[0] != NULL;
}

/* Adds the stack's frames below the path with this hash. Adding nodes moves paths, so a pointer would not
 * last from one call to the next. */
static struct path *descend(struct tree *tree, uint64_t hash, const struct kernel_stack *stack)
{
	struct path *path = tree_find(tree, hash);

	for (size_t i = stack->depth; i--;) {
		uint32_t site =
			kernel_names_site(stack->frames[i] - (i > 0)); /* callers have return addresses */

		if (site)
			path = tree_child(tree, path, site);
	}
	return path;
}

void kernel_stacks_charge(struct kernel_stacks *stacks, struct sampling_recorder *sampled, struct path *path,
			  const ucontext_t *context, uint64_t ticks)
{
	struct walk *walk = &sampled->recorder.walk;
	struct kernel_stack *matches[HISTORY_SIZE];
	size_t count = 0;

	if (stacks->ring.page && path &&
	    join_most_frames(&sampled->recorder) + MAX_FRAMES <= WALK_WHOLE_FRAMES) {
		read_samples(stacks);
		if (tree_node(path->node)->site != MARKER_OVERHEAD)
			count = find_matches(stacks->history, context, ticks, matches);
	}
	if (!count)
		cpu_charge(sampling_record(sampled, path), ticks, STATE_KERNEL);
	for (uint64_t hash = path ? path->hash : 0; count; count--) {
		uint64_t share = ticks / count;

		cpu_charge(sampling_record(sampled, descend(&walk->tree, hash, matches[count - 1])), share,
			   STATE_KERNEL);
		ticks -= share;
	}
}
