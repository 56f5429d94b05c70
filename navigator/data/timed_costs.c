#include "navigator/data/timed_costs.h"

#include <string.h>

#include "navigator/data/mpi_marks.h"

static enum activity activity_of(const char *state)
{
	return strcmp(state, "waiting") == 0  ? ACTIVITY_WAITING
	       : strcmp(state, "kernel") == 0 ? ACTIVITY_KERNEL
					      : ACTIVITY_USER;
}

static bool is_below(int64_t number, int64_t limit)
{
	return number >= 0 && number < limit;
}

static uint32_t view_node(const struct slice *whole, int64_t recorded)
{
	return whole->view_nodes[recorded] ? whole->view_nodes[recorded] - 1 : 0;
}

static bool is_profilers(const struct stacks *stacks, int64_t recorded)
{
	return stacks->functions.items[stacks_frame(stacks, SIDE_RUN, (uint32_t)recorded)->function].role ==
	       ROLE_PROFILER;
}

int timed_costs_read(struct timed_costs *amounts, const struct run *run, const struct scope *scope,
		     const struct slice *whole, struct error *err)
{
	static const char sql[] =
		"SELECT bin, node_id, labels_id, value FROM ipp_times WHERE counter_id = :id";
	const struct run_counter *own = &run->counters.items[scope->counter];
	bool *in_mpi = mpi_marks_nodes(whole), is_sound = true;
	enum activity *activities =
		allocate(run->labels.count, sizeof *activities); /* ACTIVITIES if unwanted */
	for (uint32_t i = 0; i < run->labels.count; i++)
		activities[i] = label_matches(&run->labels.items[i], scope->values)
					? activity_of(run->labels.items[i].values[FACET_STATE])
					: ACTIVITIES;

	struct query *query = database_select(run->db, sql, &(struct bindings){ .id = own->id }, err);
	while (is_sound && query_next(query)) {
		const int64_t bin = query_int(query, 0), recorded = query_int(query, 1);
		const uint32_t label = (uint32_t)query_int(query, 2) - 1;
		is_sound = is_below(bin, run->axis.bins) && label < run->labels.count &&
			   is_below(recorded, whole->stacks->nodes[SIDE_RUN].count);
		if (!is_sound || activities[label] == ACTIVITIES || is_profilers(whole->stacks, recorded))
			continue;
		const uint32_t node = view_node(whole, recorded);
		*array_push(amounts) =
			(struct timed_cost){ (double)query_int(query, 3) * (double)own->counter.period,
					     { (uint32_t)bin, (uint32_t)bin + 1 },
					     node,
					     label,
					     run->labels.items[label].rank,
					     in_mpi[node] ? ACTIVITY_MPI : activities[label] };
	}
	free(in_mpi);
	free(activities);
	return is_sound ? query_end(query) : query_refuse(query);
}

int timed_costs_read_ranks(struct timed_costs *amounts, const struct run *run, const struct scope *scope,
			   const struct slice *whole, struct error *err)
{
	static const char sql[] =
		"SELECT mpi_rank, first_bin, last_bin, state, value, mpi_value, node_id"
		" FROM ipp_rank_times WHERE counter_id = :id AND mpi_rank BETWEEN :first AND :last";
	const char *state = scope->values[FACET_STATE];
	const struct mpi_rank *only = run_find_rank(run, scope->values[FACET_RANK]);
	/* A stretch has no other labels than these two. */
	if (scope_filters(scope) > (unsigned)(only != NULL) + (state != NULL))
		return 0;
	const struct run_counter *own = &run->counters.items[scope->counter];
	const struct bindings bindings = { .id = own->id,
					   .first = only ? only->number : 0,
					   .last = only ? only->number : INT64_MAX };
	struct query *query = database_select(run->db, sql, &bindings, err);
	while (query_next(query)) {
		const int64_t first = query_int(query, 1), last = query_int(query, 2),
			      recorded = query_int(query, 6);
		const uint32_t rank = run_rank_index(run, query_int(query, 0));
		if (!is_below(last, run->axis.bins) || !is_below(first, last + 1) ||
		    !is_below(recorded, whole->stacks->nodes[SIDE_RUN].count))
			return query_refuse(query);
		const char *own_state = query_text(query, 3);
		if (rank == NO_INDEX || (state && strcmp(state, *own_state ? own_state : FACET_UNSET) != 0))
			continue;
		const double period = (double)own->counter.period,
			     in_mpi = (double)query_int(query, 5) * period;
		struct timed_cost part = { (double)query_int(query, 4) * period - in_mpi,
					   { (uint32_t)first, (uint32_t)last + 1 },
					   view_node(whole, recorded),
					   NO_INDEX,
					   rank,
					   activity_of(own_state) };
		if (part.amount > 0)
			*array_push(amounts) = part;
		part.amount = in_mpi;
		part.activity = ACTIVITY_MPI;
		if (part.amount > 0)
			*array_push(amounts) = part;
	}
	return query_end(query);
}
