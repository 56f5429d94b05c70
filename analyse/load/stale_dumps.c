/* stale_dumps.c - decides from the start of each dump which inputs must not be added to the others. */
#include "analyse/load/steps.h"

#include "analyse/model/checkpoint_age.h"
#include "analyse/model/runs.h"

enum { ALL_RANKS = -2 };

/* One rank of one ipp command, under one -o. */
struct launch {
	const char *output, *run;
	int64_t rank;
	/* The members above are the key. */
	int64_t size, start_ns;
};

/* The dumps that were written under one -o: by one rank, by processes without a rank, or by ALL_RANKS. */
struct output_group {
	const char *output;
	int64_t rank;
	/* The members above are the key. */
	const struct launch *latest;
	/* The members below are used only for ALL_RANKS, and the times are ABSENT for none. */
	bool is_named;
	int64_t cut_start_ns;  /* the latest start of a launch that was cut short */
	int64_t stale_end_ns;  /* the latest end of a dump that is known to be stale */
	int64_t next_start_ns; /* the latest start of a launch that has shown a dump to be stale */
};

struct candidate {
	const struct dump_head *head;
	const struct candidate *successor; /* the last dump of its process, unless this is that dump */
	bool is_stale;
	uint32_t launch, of_rank, of_job; /* the last two are groups */
};

struct history {
	bool wants_thread_stacks;
	ARRAY(struct candidate) dumps;
	TABLE(struct launch) launches;
	TABLE(struct output_group) groups;
};

static int64_t later(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static bool has_thread_stacks(const struct process *process)
{
	return process_was_cut_short(process) && !process_is_checkpoint(process);
}

/* Orders the dumps of one process. A checkpoint has no number, and may be later than a final dump that the
 * program has outlived. Two names of one checkpoint must not be added, as it may change between them. */
static int compare_dumps(const struct history *history, const struct candidate *left,
			 const struct candidate *right)
{
	const struct process *a = &left->head->process, *b = &right->head->process;

	if (history->wants_thread_stacks && has_thread_stacks(a) != has_thread_stacks(b))
		return has_thread_stacks(a) ? 1 : -1;
	if (process_is_checkpoint(a) || process_is_checkpoint(b))
		return COMPARE(a->duration_ns, b->duration_ns)
			       ?: COMPARE(process_is_checkpoint(b), process_is_checkpoint(a)) ?: COMPARE(right, left);
	/* A final dump has ABSENT, which the cast makes the greatest. */
	return COMPARE((uint64_t)a->snapshot, (uint64_t)b->snapshot);
}

/* Each dump of a process includes those before it. */
static void find_successors(struct history *history)
{
	struct process_dump {
		const char *run, *host;
		int64_t pid, start_ns;
		const struct candidate *dump;
	};
	TABLE(struct process_dump) latest = { 0 };

	for (int pass = 0; pass < 2; pass++)
		for (uint32_t i = 0; i < history->dumps.count; i++) {
			struct candidate *dump = &history->dumps.items[i];
			const struct process *p = &dump->head->process;
			struct process_dump own = { p->run, p->host, p->pid, p->start_ns, dump };
			struct process_dump *best =
				table_entry(&latest, &own, offsetof(struct process_dump, dump));
			int order = compare_dumps(history, dump, best->dump);

			if (order > 0)
				*best = own;
			dump->successor = order < 0 ? best->dump : NULL;
		}
	table_free(&latest);
}

static uint32_t join_group(struct history *history, const struct launch *launch, int64_t rank)
{
	struct output_group fresh = { launch->output, rank, launch, false, ABSENT, ABSENT, ABSENT };
	uint32_t index = table_intern(&history->groups, &fresh, offsetof(struct output_group, latest));

	if (launch->start_ns > history->groups.items[index].latest->start_ns)
		history->groups.items[index].latest = launch;
	return index;
}

static void find_groups(struct history *history)
{
	for (uint32_t i = 0; i < history->dumps.count; i++) {
		struct candidate *dump = &history->dumps.items[i];
		const struct process *p = &dump->head->process;
		struct launch own = { dump->head->output, p->run, p->mpi_rank, p->mpi_size, p->start_ns };

		dump->launch = table_intern(&history->launches, &own, offsetof(struct launch, size));
		if (own.start_ns < history->launches.items[dump->launch].start_ns)
			history->launches.items[dump->launch].start_ns = own.start_ns;
	}
	for (uint32_t i = 0; i < history->dumps.count; i++) {
		struct candidate *dump = &history->dumps.items[i];
		const struct launch *launch = &history->launches.items[dump->launch];

		dump->of_rank = join_group(history, launch, launch->rank);
		dump->of_job = join_group(history, launch, ALL_RANKS);
		struct output_group *job = &history->groups.items[dump->of_job];
		job->is_named |= dump->head->is_named;
		if (!dump->successor && process_was_cut_short(&dump->head->process))
			job->cut_start_ns = later(job->cut_start_ns, launch->start_ns);
	}
}

static bool precedes(const struct dump_head *head, const struct launch *launch)
{
	return head->process.run != launch->run && dump_head_ended_before(head, launch->start_ns, 0);
}

static bool are_of_other_sizes(const struct launch *a, const struct launch *b)
{
	return (a->rank == ABSENT) != (b->rank == ABSENT) ||
	       (a->size > 0 && b->size > 0 && a->size != b->size);
}

/* Returns the start of a launch that shows the dump to be from an earlier job, or ABSENT. That another rank
 * started later is not enough, since tasks that do not use MPI need not overlap. But a job that was cut short
 * has had no time to replace the dumps of all its ranks. */
static int64_t replacing_start(const struct history *history, const struct candidate *dump)
{
	const struct launch *of_rank = history->groups.items[dump->of_rank].latest;
	const struct output_group *job = &history->groups.items[dump->of_job];

	if (!job->is_named || !dump->head->process.run)
		return ABSENT;
	if (precedes(dump->head, of_rank))
		return of_rank->start_ns;
	if (!precedes(dump->head, job->latest))
		return ABSENT;
	if (are_of_other_sizes(&history->launches.items[dump->launch], job->latest))
		return job->latest->start_ns;
	return dump_head_ended_before(dump->head, job->cut_start_ns, CLOCK_SKEW_NS) ? job->cut_start_ns
										    : ABSENT;
}

/* Marks the dumps that an earlier job with the same -o has left. A job replaces only the files whose names it
 * uses again, so those of child processes, of later snapshots and of higher ranks survive, and so does the
 * final dump of a process that is killed this time. */
static void find_stale_dumps(struct history *history)
{
	for (uint32_t i = 0; i < history->dumps.count; i++) {
		struct candidate *dump = &history->dumps.items[i];
		const struct process *process = &dump->head->process;
		struct output_group *job = &history->groups.items[dump->of_job];
		int64_t start_ns = replacing_start(history, dump);

		dump->is_stale = start_ns != ABSENT;
		if (dump->is_stale) {
			job->stale_end_ns =
				later(job->stale_end_ns, process->start_ns + process->duration_ns);
			job->next_start_ns = later(job->next_start_ns, start_ns);
		}
	}
	/* The ranks that ran together with a stale one are stale too. */
	for (uint32_t i = 0; i < history->dumps.count; i++) {
		struct candidate *dump = &history->dumps.items[i];
		const struct output_group *job = &history->groups.items[dump->of_job];

		dump->is_stale |= history->launches.items[dump->launch].start_ns <= job->stale_end_ns &&
				  precedes(dump->head, job->latest) &&
				  dump_head_ended_before(dump->head, job->next_start_ns, 0);
	}
}

static void warn_of_left_out(struct profile *profile, const struct history *history)
{
	const struct candidate *stale = NULL, *snapshot = NULL;
	uint32_t stale_count = 0, snapshot_count = 0;

	for (uint32_t i = 0; i < history->dumps.count; i++) {
		const struct candidate *dump = &history->dumps.items[i];

		if (dump->head->is_needless)
			continue;
		if (dump->is_stale && !stale_count++)
			stale = dump;
		/* Nothing is missing without a checkpoint that a later dump repeats. */
		if (!dump->is_stale && dump->successor && !process_is_checkpoint(&dump->head->process) &&
		    !snapshot_count++)
			snapshot = dump;
	}
	if (stale)
		profile_warn_locally(profile, "%s%s left out: from an earlier job with the same -o.",
				     stale->head->path,
				     stale_count > 1 ? strings_format(profile->strings, " and %u more are",
								      stale_count - 1)
						     : " is");
	if (snapshot)
		profile_warn(profile,
			     "Snapshots of one process overlap, so only its latest%s is used: "
			     "%s, and not %s%s.",
			     history->wants_thread_stacks ? " with threads' stacks" : "",
			     snapshot->successor->head->path, snapshot->head->path,
			     snapshot_count > 1
				     ? strings_format(profile->strings, "; %u inputs are left out in all",
						      snapshot_count)
				     : "");
}

void stale_dumps_leave_out(struct profile *profile, struct dump_head *heads, uint32_t count,
			   bool wants_thread_stacks)
{
	struct history history = { .wants_thread_stacks = wants_thread_stacks };

	for (uint32_t i = 0; i < count; i++)
		if (dump_head_is_known(&heads[i]))
			array_push(&history.dumps)->head = &heads[i];
	find_successors(&history);
	find_groups(&history);
	find_stale_dumps(&history);
	warn_of_left_out(profile, &history);
	for (uint32_t i = 0; i < history.dumps.count; i++) {
		const struct candidate *dump = &history.dumps.items[i];

		if (dump->head->is_needless && !dump->is_stale)
			profile_note_unread(profile, dump->head->process.start_ns,
					    dump->head->process.duration_ns);
		heads[dump->head - heads].is_needless |= dump->is_stale || dump->successor;
	}
	array_free(&history.dumps);
	table_free(&history.launches);
	table_free(&history.groups);
}
