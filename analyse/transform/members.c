/* members.c - finds the ranks, processes or threads that a struct member_costs compares. */
#include <inttypes.h>

#include "analyse/transform/member_costs.h"
#include "analyse/transform/mpi.h"

/* What tells one member from another. The fields that do not count for its kind are ABSENT or NULL. */
struct member_id {
	int64_t rank, pid, process, thread, tid;
	const char *thread_name;
	uint32_t labels; /* the set of labels that it comes from, or NO_INDEX */
};

static int compare_ids(const void *left, const void *right, void *unused)
{
	const struct member_id *a = left, *b = right;

	(void)unused;
	return COMPARE(a->rank, b->rank)         ?: COMPARE(a->pid, b->pid) ?: COMPARE(a->process, b->process)
	       ?: COMPARE(a->thread, b->thread) ?: COMPARE(a->tid, b->tid) ?: string_compare(a->thread_name, b->thread_name);
}

static struct member_id identify(const struct profile *profile, const struct labels *labels, enum key over,
				 uint32_t index)
{
	struct member_id id = { ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, NULL, index };

	if (labels->process != ABSENT)
		id.rank = profile->processes.items[labels->process].mpi_rank;
	if (labels->process != ABSENT && over != KEY_RANK) {
		id.pid = profile->processes.items[labels->process].pid;
		id.process = labels->process;
	}
	if (over == KEY_THREAD) {
		id.thread = labels->thread;
		id.tid = labels->thread == ABSENT ? labels->tid : ABSENT;
		id.thread_name =
			labels->thread == ABSENT && labels->tid == ABSENT ? labels->thread_name : NULL;
	}
	return id;
}

static bool is_member(const struct member_id *id, enum key over)
{
	if (over == KEY_THREAD)
		return id->thread != ABSENT || id->tid != ABSENT || id->thread_name;
	return (over == KEY_RANK ? id->rank : id->process) != ABSENT;
}

/* Whether the members' names need a pid, as they do if some rank has members in more than one process. The
 * ids must be sorted. */
static bool needs_pids(const struct member_id *ids, uint32_t count, enum key over)
{
	const struct member_id *last = NULL;

	for (const struct member_id *at = ids; at < ids + count; at++) {
		if (!is_member(at, over))
			continue;
		if (last && at->rank != ABSENT && at->rank == last->rank && at->process != last->process)
			return true;
		last = at;
	}
	return over == KEY_PROCESS;
}

/* Returns, for free(), whether each of the sorted ids is followed in its process by a numbered thread. An id
 * with only a name then stands for the many threads that the library could not tell apart. */
static bool *mark_before_numbered(const struct member_id *ids, uint32_t count)
{
	bool *marks = allocate(count, sizeof(*marks));

	for (uint32_t i = count; i-- > 1;)
		marks[i - 1] = ids[i].process == ids[i - 1].process && (marks[i] || ids[i].thread != ABSENT);
	return marks;
}

static const char *name_of(const struct profile *profile, const struct member_id *id, enum key over,
			   bool with_pid)
{
	struct strings *strings = profile->strings;
	const char *process = id->pid == ABSENT ? "?" : strings_format(strings, "%" PRId64, id->pid);

	if (id->rank != ABSENT)
		process = strings_format(strings, "%" PRId64 "%s%s", id->rank, with_pid ? ":" : "",
					 with_pid ? process : "");
	if (over != KEY_THREAD)
		return process;
	const char *thread =
		id->thread_name
			?: strings_format(strings, "%" PRId64, id->thread != ABSENT ? id->thread : id->tid);
	return profile->processes.count > 1 ? strings_format(strings, "%s/%s", process, thread) : thread;
}

uint32_t *members_find(struct member_costs *per_member, const struct profile *profile, enum key over)
{
	uint32_t *members = allocate(profile->labels.count, sizeof(*members));
	ARRAY(struct member_id) ids = { 0 };

	/* A process that has no value at all is a member too. */
	for (uint32_t i = 0; i < profile->processes.count; i++) {
		struct labels labels = profile->labels.items[0];

		labels.process = i;
		*array_push(&ids) = identify(profile, &labels, over, NO_INDEX);
	}
	for (uint32_t i = 0; i < profile->labels.count; i++) {
		members[i] = NO_INDEX;
		if (!profile->kept_labels || profile->kept_labels[i])
			*array_push(&ids) = identify(profile, &profile->labels.items[i], over, i);
	}
	array_sort(&ids, compare_ids, NULL);
	bool with_pid = needs_pids(ids.items, ids.count, over);
	bool *is_before_numbered = mark_before_numbered(ids.items, ids.count);
	bool *helpers = over == KEY_THREAD ? mpi_mark_helpers(profile->whole ?: profile) : NULL;
	for (uint32_t first = 0, end; first < ids.count; first = end) {
		const struct member_id *id = &ids.items[first];
		bool is_helper = false;

		for (end = first; end < ids.count && !compare_ids(id, &ids.items[end], NULL); end++)
			is_helper |= helpers && ids.items[end].labels != NO_INDEX &&
				     helpers[ids.items[end].labels];
		if (!is_member(id, over))
			continue;
		if (id->thread_name && is_before_numbered[first]) {
			per_member->unnumbered++;
			continue;
		}
		if (is_helper) {
			per_member->helpers++;
			continue;
		}
		for (uint32_t i = first; i < end; i++)
			if (ids.items[i].labels != NO_INDEX)
				members[ids.items[i].labels] = per_member->members.count;
		*array_push(&per_member->members) =
			(struct member){ name_of(profile, id, over, with_pid), id->rank, id->process,
					 id->thread, false };
	}
	free(helpers);
	free(is_before_numbered);
	array_free(&ids);
	return members;
}
