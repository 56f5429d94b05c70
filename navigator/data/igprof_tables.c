#include "navigator/data/igprof_tables.h"

#include <math.h>

#include "navigator/data/baseline_match.h"

struct reading {
	struct ranking *ranking;
	struct strings *strings;
	int64_t scale; /* to the ranking's period */
	enum direction direction;
};

static bool measure_at(const struct reading *reading, sqlite3_stmt *row, int column, struct measure *measure)
{
	measure->calls = sqlite3_column_int64(row, column + 1);
	measure->paths = sqlite3_column_int64(row, column + 2);
	return !__builtin_mul_overflow(sqlite3_column_int64(row, column), reading->scale, &measure->value);
}

static bool take_total(sqlite3_stmt *row, void *context)
{
	const struct reading *reading = context;
	return measure_at(reading, row, 0, &reading->ranking->total);
}

static bool take_row(sqlite3_stmt *statement, void *context)
{
	const struct reading *reading = context;
	struct row *row = array_push(&reading->ranking->rows);
	*row = (struct row){
		.rank = sqlite3_column_int64(statement, 0),
		.function = (uint32_t)sqlite3_column_int64(statement, 1) - 1,
		.name = strings_intern(reading->strings, database_text(statement, 2)),
		.file = strings_intern(reading->strings, database_text(statement, 3)),
		.percent = sqlite3_column_double(statement, 4),
	};
	return row->rank >= 0 && measure_at(reading, statement, 5, &row->self) &&
	       measure_at(reading, statement, 8, &row->total);
}

/* igprof keeps edges to functions that it gave no row. */
static bool take_edge(sqlite3_stmt *statement, void *context)
{
	const struct reading *reading = context;
	struct ranking *ranking = reading->ranking;
	const struct row *from = ranking_find_rank(ranking, sqlite3_column_int64(statement, 0));
	const struct row *to = ranking_find_rank(ranking, sqlite3_column_int64(statement, 1));
	if (!from || !to)
		return true;
	struct edge *edge = array_push(&ranking->edges[reading->direction]);
	*edge = (struct edge){ .from = (uint32_t)(from - ranking->rows.items),
			       .to = (uint32_t)(to - ranking->rows.items),
			       .percent = sqlite3_column_double(statement, 2) };
	return measure_at(reading, statement, 3, &edge->cost);
}

static const struct counter *counter_of(const struct run *run)
{
	return &run->counters.items[run->reported].counter;
}

static int read_side(struct ranking *ranking, const struct run *run, int64_t period, struct error *err)
{
	static const char *const edges[] = {
		[TO_CALLEES] = "SELECT parent_id, self_id, pct, from_parent_count, from_parent_calls, "
			       "from_parent_paths"
			       " FROM children",
		[TO_CALLERS] = "SELECT child_id, self_id, pct, to_child_count, to_child_calls, "
			       "to_child_paths FROM parents",
	};
	struct reading reading = { ranking, run->strings, counter_of(run)->period / period, 0 };
	/* igprof's id columns have no type, and SQLite uses their indexes only if a + strips the other
	 * side's. */
	if (database_query(run->db, "SELECT total_count, total_freq, 0 FROM summary", NULL, take_total,
			   &reading, err) ||
	    database_query(
		    run->db,
		    "SELECT m.id, m.symbol_id, s.name, f.name, pct, self_count, self_calls, self_paths,"
		    " cumulative_count, total_calls, total_paths FROM mainrows m"
		    " CROSS JOIN symbols s ON s.id = +m.symbol_id"
		    " LEFT JOIN files f ON f.id = +s.filename_id ORDER BY m.id",
		    NULL, take_row, &reading, err))
		return -1;
	for (; reading.direction < DIRECTIONS; reading.direction++)
		if (database_query(run->db, edges[reading.direction], NULL, take_edge, &reading, err))
			return -1;
	ranking->sample_weights[SIDE_RUN] =
		counter_sample_weight(counter_of(run), period, ranking->total.value, ranking->total.calls);
	return 0;
}

/* No table says that a report is a comparison made with -D, but its percentages show it. */
static bool looks_relative(const struct ranking *ranking)
{
	for (uint32_t i = 0; ranking->total.value && i < ranking->rows.count && i < 100; i++) {
		const struct row *row = &ranking->rows.items[i];
		if (fabs(fabs(row->percent) - fabs(ranking_percent(ranking, row->total.value))) > 0.1)
			return true;
	}
	return false;
}

static struct identity *identities(const struct ranking *ranking)
{
	struct identity *all = allocate(ranking->rows.count, sizeof *all);
	for (uint32_t i = 0; i < ranking->rows.count; i++)
		all[i] = (struct identity){ ranking->rows.items[i].name, ranking->rows.items[i].file };
	return all;
}

static void join_edges(struct ranking *ranking, const struct ranking *old, const uint32_t *pairs,
		       enum direction direction)
{
	TABLE(struct edge) edges = { 0 };
	for (uint32_t i = 0; i < ranking->edges[direction].count; i++)
		table_intern(&edges, &ranking->edges[direction].items[i], offsetof(struct edge, cost));
	for (uint32_t i = 0; i < old->edges[direction].count; i++) {
		const struct edge *edge = &old->edges[direction].items[i];
		const struct edge wanted = { .from = pairs[edge->from], .to = pairs[edge->to] };
		const uint32_t index = table_intern(&edges, &wanted, offsetof(struct edge, cost));
		edges.items[index].cost.before = edge->cost.value;
	}
	array_free(&ranking->edges[direction]);
	ranking->edges[direction] = (typeof(*ranking->edges)){ edges.items, edges.count, edges.capacity };
	free(edges.index.slots);
}

static void join(struct ranking *ranking, const struct ranking *old)
{
	struct identity *now = identities(ranking), *before = identities(old);
	uint32_t *pairs = matching_pairs(now, ranking->rows.count, before, old->rows.count);
	for (uint32_t i = 0; i < old->rows.count; i++) {
		const struct row *row = &old->rows.items[i];
		if (pairs[i] == NO_INDEX) {
			pairs[i] = ranking->rows.count;
			*array_push(&ranking->rows) =
				(struct row){ row->name, row->file, row->rank, .function = NO_INDEX };
		}
		ranking->rows.items[pairs[i]].self.before = row->self.value;
		ranking->rows.items[pairs[i]].total.before = row->total.value;
	}
	for (enum direction direction = 0; direction < DIRECTIONS; direction++)
		join_edges(ranking, old, pairs, direction);
	ranking->compared = true;
	ranking->total.before = old->total.value;
	ranking->sample_weights[SIDE_BASELINE] = old->sample_weights[SIDE_RUN];
	free(pairs);
	free(before);
	free(now);
}

int igprof_tables_read(struct ranking *ranking, const struct run *run, const struct run *baseline,
		       struct error *err)
{
	ranking->counter = *counter_of(run);
	if (baseline)
		ranking->counter.period =
			common_period(ranking->counter.period, counter_of(baseline)->period);
	if (read_side(ranking, run, ranking->counter.period, err))
		return -1;
	ranking->relative = looks_relative(ranking);
	if (baseline) {
		struct ranking old = { 0 };
		const int rc = read_side(&old, baseline, ranking->counter.period, err);
		if (rc == 0)
			join(ranking, &old);
		ranking_free(&old);
		if (rc)
			return -1;
	}
	ranking_finish(ranking, !baseline, run->strings);
	return 0;
}

double counter_sample_weight(const struct counter *counter, int64_t period, int64_t value, int64_t samples)
{
	if (counter->method != METHOD_SAMPLED || counter->combine != COMBINE_SUM)
		return 0;
	if (counter->interval > 0)
		return (double)counter->interval / (double)period;
	return samples > 0 ? (double)value / (double)samples : (double)counter->period / (double)period;
}
