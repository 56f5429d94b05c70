#include "navigator/data/rank_tables.h"

struct rank_reading {
	struct ranking *ranking;
	struct strings *strings;
};

static bool take_function(sqlite3_stmt *statement, void *context)
{
	const struct rank_reading *reading = context;
	const int64_t id = sqlite3_column_int64(statement, 0);
	struct row *row = array_push(&reading->ranking->rows);
	*row = (struct row){
		.name = strings_intern(reading->strings, database_text(statement, 1)),
		.file = strings_intern(reading->strings, database_text(statement, 2)),
		.rank = id,
		.function = (uint32_t)id - 1,
		.self.value = sqlite3_column_int64(statement, 3),
		.total.value = sqlite3_column_int64(statement, 4),
	};
	if (id == 1)
		reading->ranking->total = row->total;
	row->percent = ranking_percent(reading->ranking, row->total.value);
	return true;
}

int spread_read_rank(struct ranking *ranking, const struct run *run, uint32_t counter, int64_t mpi_rank,
		     struct error *err)
{
	ranking->counter = run->counters.items[counter].counter;
	ranking->is_flat = true;
	if (database_query(run->db,
			   "SELECT id, name, file, self, cumulative FROM ipp_rank_values"
			   " CROSS JOIN ipp_functions ON id = function_id"
			   " WHERE counter_id = :id AND mpi_rank = :first ORDER BY function_id",
			   &(struct bindings){ .id = run->counters.items[counter].id, .first = mpi_rank },
			   take_function, &(struct rank_reading){ ranking, run->strings }, err))
		return -1;
	ranking_finish(ranking, false, run->strings);
	return 0;
}

struct point_reading {
	struct spread *spread;
	double period;
};

static bool take_point(sqlite3_stmt *row, void *context)
{
	const struct point_reading *reading = context;
	*array_push(reading->spread) = (struct spread_point){
		.mpi_rank = sqlite3_column_int64(row, 0),
		.self = sqlite3_column_double(row, 1) * reading->period,
		.total = sqlite3_column_double(row, 2) * reading->period,
		.in_mpi = sqlite3_column_double(row, 3) * reading->period,
	};
	return true;
}

#define POINTS_OF(function)                                                            \
	"SELECT r.mpi_rank, self, cumulative, mpi_cumulative FROM ipp_ranks r"         \
	" LEFT JOIN ipp_rank_values v ON counter_id = :id AND v.mpi_rank = r.mpi_rank" \
	" AND function_id = " function " ORDER BY r.mpi_rank"

int spread_read_function(struct spread *spread, struct store *store, enum side side, const char *counter,
			 const struct row *function, struct error *err)
{
	const struct run *run = store_run(store, side);
	const uint32_t index = run && run->has_rank_table ? run_find_counter(run, counter) : NO_INDEX;
	if (index == NO_INDEX)
		return 0;
	const struct bindings bindings = { .text = function ? function->name : "",
					   .id = run->counters.items[index].id,
					   .first = function ? (int64_t)function->function + 1 : 1 };
	/* A baseline numbers its functions in its own way. */
	const char *sql = function && side == SIDE_BASELINE
				  ? POINTS_OF("(SELECT id FROM ipp_functions WHERE name = :text)")
				  : POINTS_OF(":first");
	return store_query(
		store, side, sql, &bindings, take_point,
		&(struct point_reading){ spread, (double)run->counters.items[index].counter.period }, err);
}
