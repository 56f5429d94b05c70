#include "navigator/data/value_rows.h"

#include <string.h>

#include "analyse/model/noise.h"
#include "analyse/model/overhead.h"
#include "navigator/data/range.h"

struct row_reader {
	struct slice *slice;
	const struct stacks *stacks;
	enum side side;
	value_row_fn *take;
	void *context;
	uint32_t label_count;
	int64_t scale;     /* from the side's period to the view's */
	struct cost total; /* of the rows read so far, whatever their signs */
	bool *is_wanted;   /* by label */
};

/* Returns false if the row shows that the database is damaged. */
static bool read_row(struct row_reader *reader, struct query *query)
{
	const uint32_t node = (uint32_t)query_int(query, 0), label = (uint32_t)query_int(query, 1) - 1;
	struct cost cost = { query_int(query, 2), query_int(query, 3) };
	const int64_t least = reader->slice->is_growth ? -PROFILE_MAX_TOTAL : 0;
	if (node >= reader->stacks->nodes[reader->side].count || label >= reader->label_count ||
	    __builtin_mul_overflow(cost.value, reader->scale, &cost.value) || cost.value < least ||
	    cost.calls < least || llabs(cost.value) > PROFILE_MAX_TOTAL - reader->total.value ||
	    llabs(cost.calls) > PROFILE_MAX_TOTAL - reader->total.calls)
		return false;
	if (!reader->is_wanted[label] || (!cost.value && !cost.calls))
		return true;
	/* The time in ipp's hooks, and what igprof's library allocated for itself, are no cost of the
	 * program. */
	const struct function *function =
		&reader->stacks->functions.items[stacks_frame(reader->stacks, reader->side, node)->function];
	if (function->role == ROLE_PROFILER) {
		if (reader->side == SIDE_RUN && strcmp(function->name, MARKER_OVERHEAD) == 0)
			value_add(&reader->slice->overhead, cost.value, COMBINE_SUM);
		return true;
	}
	cost_add(&reader->total, (struct cost){ llabs(cost.value), llabs(cost.calls) }, COMBINE_SUM);
	reader->take(reader->context, node, label, cost);
	return true;
}

int value_rows_read(struct slice *slice, const struct stacks *stacks, enum side side, const struct run *run,
		    const struct scope *scope, value_row_fn *take, void *context, struct error *err)
{
	static const char in_range[] =
		"SELECT node_id, labels_id, sum(value), sum(count) FROM ipp_times"
		" WHERE counter_id = :id AND bin BETWEEN :first AND :last GROUP BY node_id, labels_id";
	/* MEM_LIVE has a row of zeroes for each stack whose blocks were all freed, and those are most. */
	static const char in_whole_run[] = "SELECT node_id, labels_id, value, count FROM ipp_values"
					   " WHERE counter_id = :id AND (value OR count)";
	const struct counter *shown = &slice->view.counter;
	const struct run_counter *own = &run->counters.items[run_find_counter(run, shown->name)];
	struct bin_range bins = { 0 };
	if (scope_has_range(scope) && range_find(&bins, run, scope, err))
		return -1;
	struct row_reader reader = { slice,
				     stacks,
				     side,
				     take,
				     context,
				     run->labels.count,
				     .scale = own->counter.period / shown->period,
				     .is_wanted = allocate(run->labels.count, sizeof(bool)) };
	for (uint32_t i = 0; i < run->labels.count; i++)
		reader.is_wanted[i] = label_matches(&run->labels.items[i], scope->values);

	struct query *query = database_select(
		run->db, scope_has_range(scope) ? in_range : in_whole_run,
		&(struct bindings){ .id = own->id, .first = bins.first, .last = (int64_t)bins.end - 1 }, err);
	bool is_sound = true;
	while (is_sound && query_next(query))
		is_sound = read_row(&reader, query);
	slice->view.sample_weights[side] = noise_sample_weight(&own->counter, shown->period, reader.total);
	free(reader.is_wanted);
	return is_sound ? query_end(query) : query_refuse(query);
}
