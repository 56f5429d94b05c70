#include "analyse/transform/thread_groups.h"

#include "analyse/transform/mpi.h"

enum { MOST_CLAUSES = 4, MOST_RANGES = 12 };

struct group_key {
	const char *symbol, *scope;
	uint64_t caller;
};

struct grouped_thread {
	uint32_t group, outer; /* the outer node is the one at which the stack is cut */
	const struct standing_thread *thread;
};

/* The processes or ranks of which a group has the same threads. */
struct clause {
	const char *threads; /* the key */
	struct rank_set ranks;
	const char *first_process;
	uint32_t processes;
};

static uint32_t cut_at_mpi(const struct view *view, uint32_t node)
{
	uint32_t cut = node;

	for (; node; node = view->tree.nodes.items[node].parent)
		if (mpi_has_function(view_node_function(view, node)->symbol,
				     view_node_function(view, node)->file))
			cut = node;
	return cut;
}

/* A parent comes before its children, so the later of two nodes cannot be the other's ancestor. */
static uint32_t common_ancestor(const struct tree *tree, uint32_t a, uint32_t b)
{
	while (a != b)
		if (a > b)
			a = tree->nodes.items[a].parent;
		else
			b = tree->nodes.items[b].parent;
	return a;
}

static int compare_owners(const struct standing_thread *a, const struct standing_thread *b)
{
	return COMPARE(a->rank, b->rank) ?: a->rank == ABSENT ? string_compare(a->process, b->process) : 0;
}

static int compare_threads(const void *left, const void *right, void *unused)
{
	const struct grouped_thread *a = left, *b = right;

	(void)unused;
	return COMPARE(a->group, b->group)
		       ?: compare_owners(a->thread, b->thread) ?: COMPARE(a->thread->thread, b->thread->thread);
}

/* Describes the threads of one process or rank, as in "threads 2-5". */
static const char *threads_phrase(const struct grouped_thread *threads, uint32_t count,
				  struct strings *strings)
{
	struct rank_set numbers = { 0 };
	double unnumbered = 0;

	for (uint32_t i = 0; i < count; i++)
		if (threads[i].thread->thread >= 0 && threads[i].thread->thread <= RANK_MAX)
			rank_set_add(&numbers, threads[i].thread->thread, threads[i].thread->thread);
		else
			unnumbered += (double)threads[i].thread->count;
	const char *text =
		!numbers.ranges.count
			? ""
			: strings_format(strings, "thread%s %s", rank_set_size(&numbers) > 1 ? "s" : "",
					 rank_set_text(&numbers, MOST_RANGES, strings));
	rank_set_free(&numbers);
	return unnumbered > 0 ? strings_format(strings, "%s%s%.0f unnumbered", text, *text ? " and " : "",
					       unnumbered)
			      : strings_intern(strings, text);
}

static const char *clause_text(const struct clause *clause, struct strings *strings)
{
	const char *text = clause->threads;

	if (clause->ranks.ranges.count)
		text = strings_format(strings, "%s of rank%s %s", text,
				      rank_set_size(&clause->ranks) > 1 ? "s" : "",
				      rank_set_text(&clause->ranks, MOST_RANGES, strings));
	if (clause->processes)
		text = strings_format(strings, "%s %s %s", text, clause->ranks.ranges.count ? "and of" : "of",
				      clause->first_process);
	if (clause->processes > 1)
		text = strings_format(strings, "%s and of %u more", text, clause->processes - 1);
	return text;
}

static const char *who_text(const struct grouped_thread *threads, uint32_t count, struct strings *strings)
{
	TABLE(struct clause) clauses = { 0 };
	const char *text = "", *name = threads->thread->name;

	for (uint32_t first = 0, end = 0; first < count; first = end) {
		const struct standing_thread *owner = threads[first].thread;

		for (; end < count && !compare_owners(owner, threads[end].thread); end++)
			name = threads[end].thread->name == name ? name : NULL;
		struct clause fresh = { .threads = threads_phrase(threads + first, end - first, strings) };
		struct clause *clause = table_entry(&clauses, &fresh, sizeof(fresh.threads));
		if (owner->rank >= 0 && owner->rank <= RANK_MAX)
			rank_set_add(&clause->ranks, owner->rank, owner->rank);
		else if (owner->process && !clause->processes++)
			clause->first_process = owner->process;
	}
	for (uint32_t i = 0; i < clauses.count; i++) {
		if (i < MOST_CLAUSES)
			text = strings_format(strings, "%s%s%s", text, i ? "; " : "",
					      clause_text(&clauses.items[i], strings));
		rank_set_free(&clauses.items[i].ranks);
	}
	text = strings_format(strings, "%s%s", text, clauses.count > MOST_CLAUSES ? "; and others" : "");
	table_free(&clauses);
	return name ? strings_format(strings, "%s (%s)", text, name) : text;
}

static struct thread_group make_group(const struct view *view, const struct grouped_thread *threads,
				      uint32_t count)
{
	struct thread_group group = { threads->thread->node, .who = who_text(threads, count, view->strings) };
	bool shares_outer = true;

	for (uint32_t i = 0; i < count; i++) {
		group.threads += threads[i].thread->count;
		group.is_spread |= threads[i].thread->node != threads->thread->node;
		group.node = common_ancestor(&view->tree, group.node, threads[i].thread->node);
		shares_outer &= threads[i].outer == threads->outer;
	}
	if (!shares_outer)
		group.node = threads->outer;
	return group;
}

static int compare_groups(const void *left, const void *right, void *view)
{
	const struct thread_group *a = left, *b = right;

	return COMPARE(a->threads, b->threads)
		       ?: string_compare(a->who, b->who) ?: view_compare_names(&a->node, &b->node, view);
}

struct thread_groups thread_groups_find(const struct view *view, const struct standing_thread *threads,
					uint32_t count)
{
	struct grouped_thread *sorted = allocate(count, sizeof(*sorted));
	TABLE(struct group_key) keys = { 0 };
	struct thread_groups groups = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		uint32_t outer = cut_at_mpi(view, threads[i].node);
		const struct function *function = view_node_function(view, outer);
		struct group_key key = { function->symbol, function->scope,
					 view->tree.nodes.items[outer].parent };

		sorted[i] =
			(struct grouped_thread){ table_intern(&keys, &key, sizeof(key)), outer, &threads[i] };
	}
	sort(sorted, count, sizeof(*sorted), compare_threads, NULL);
	for (uint32_t first = 0, end = 0; first < count; first = end) {
		while (end < count && sorted[end].group == sorted[first].group)
			end++;
		*array_push(&groups) = make_group(view, sorted + first, end - first);
	}
	array_sort(&groups, compare_groups, view);
	table_free(&keys);
	free(sorted);
	return groups;
}
