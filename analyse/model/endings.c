#include "analyse/model/endings.h"

#include <inttypes.h>
#include <string.h>

#include "analyse/model/ranks.h"
#include "analyse/model/runs.h"

enum { MOST_NAMED = 3 };

/* The processes whose dumps have the same `end` and exit status, which are the key. */
struct end_group {
	const char *end;
	int64_t exit_status;
	uint32_t count, unranked;
	double cpu_ns;
	const struct process *first[MOST_NAMED];
	struct rank_set ranks;
};

static enum ending_kind kind_of(const struct end_group *group)
{
	const char *end = group->end;

	return !end                         ? ENDING_UNKNOWN
	       : !strcmp(end, "exit")       ? (group->exit_status > 0 ? ENDING_FAILURE : ENDING_EXIT)
	       : !strcmp(end, "exec")       ? ENDING_EXEC
	       : !strcmp(end, "snapshot")   ? ENDING_SNAPSHOT
	       : !strcmp(end, "checkpoint") ? ENDING_CHECKPOINT
					    : ENDING_ABORT;
}

static int compare_groups(const void *left, const void *right, void *unused)
{
	const struct end_group *a = left, *b = right;

	(void)unused;
	return COMPARE(kind_of(a), kind_of(b)) ?: string_compare(a->end, b->end) ?: COMPARE(a->exit_status, b->exit_status);
}

static const char *process_name(const struct process *process, bool is_alone, struct strings *strings)
{
	const char *name = process->program ?: "a process";

	if (!is_alone && process->pid != ABSENT)
		name = strings_format(strings, "%s[%" PRId64 "]", name, process->pid);
	return process->mpi_rank == ABSENT
		       ? name
		       : strings_format(strings, "%s of rank %" PRId64, name, process->mpi_rank);
}

/* Normal exits are only counted. Other processes are named: by their ranks if `ranks_suffice`. */
static const char *subject(const struct end_group *group, uint32_t all, bool ranks_suffice,
			   struct strings *strings)
{
	const char *names = "";

	if (group->count > 1 && kind_of(group) >= ENDING_EXIT)
		return strings_format(strings, "%s%u processes", group->count == all ? "all " : "",
				      group->count);
	if (ranks_suffice && !group->unranked)
		return rank_set_phrase(&group->ranks, strings);
	for (uint32_t i = 0; i < group->count && i < MOST_NAMED; i++)
		names = strings_format(strings, "%s%s%s", names,
				       !i                      ? ""
				       : i + 1 == group->count ? " and "
							       : ", ",
				       process_name(group->first[i], all == 1, strings));
	return group->count > MOST_NAMED
		       ? strings_format(strings, "%s and %u more", names, group->count - MOST_NAMED)
		       : names;
}

static const char *predicate(const struct end_group *group, struct strings *strings)
{
	const char *was = group->count == 1 ? "was" : "were";

	switch (kind_of(group)) {
	case ENDING_ABORT:
		return strings_format(strings, "%s ended by %s", was, group->end);
	case ENDING_CHECKPOINT:
		return strings_format(strings, "%s killed or %s still running", was,
				      group->count == 1 ? "is" : "are");
	case ENDING_SNAPSHOT:
		if (group->count == 1 && group->first[0]->snapshot > 0)
			return strings_format(strings, "was still running at snapshot %" PRId64,
					      group->first[0]->snapshot);
		return strings_format(strings, "%s still running at a snapshot", was);
	case ENDING_EXEC:
		return "called exec to become another program";
	case ENDING_FAILURE:
		return strings_format(strings, "exited with status %" PRId64, group->exit_status);
	case ENDING_EXIT:
		return "exited normally";
	default:
		return "left no record of an ending";
	}
}

struct endings endings_find(const struct process *processes, uint32_t count, struct strings *strings)
{
	TABLE(struct end_group) groups = { 0 };
	struct rank_set ranks = { 0 };
	int64_t ranked = 0;
	double cpu_ns = 0;

	for (uint32_t i = 0; i < count; i++) {
		const struct process *process = &processes[i];
		struct end_group fresh = { .end = process->end,
					   .exit_status =
						   process->exit_status > 0 ? process->exit_status : 0 };
		struct end_group *group = table_entry(&groups, &fresh, offsetof(struct end_group, count));

		if (group->count < MOST_NAMED)
			group->first[group->count] = process;
		group->count++;
		group->cpu_ns += process_cpu_ns(process);
		cpu_ns += process_cpu_ns(process);
		if (process->mpi_rank < 0 || process->mpi_rank > RANK_MAX) {
			group->unranked++;
			continue;
		}
		rank_set_add(&group->ranks, process->mpi_rank, process->mpi_rank);
		rank_set_add(&ranks, process->mpi_rank, process->mpi_rank);
		ranked++;
	}
	array_sort(&groups, compare_groups, NULL);

	/* The children of a rank have its number too, and a rank's number then names no single process. */
	bool ranks_suffice = rank_set_size(&ranks) == ranked;
	struct endings endings = { allocate(groups.count, sizeof(struct ending)), groups.count };
	for (uint32_t i = 0; i < groups.count; i++) {
		struct end_group *group = &groups.items[i];

		endings.items[i] =
			(struct ending){ kind_of(group),
					 strings_format(strings, "%s %s",
							subject(group, count, ranks_suffice, strings),
							predicate(group, strings)),
					 group->unranked > 0, group->cpu_ns > cpu_ns / 2 };
		rank_set_free(&group->ranks);
	}
	rank_set_free(&ranks);
	table_free(&groups);
	return endings;
}
