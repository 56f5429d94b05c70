#include "navigator/data/rank_tables.h"

struct rank_reader {
	struct slice *slice;
	struct strings *strings;
	ARRAY(struct graph_row) rows;
};

static bool take_function(sqlite3_stmt *statement, void *context)
{
	struct rank_reader *reader = context;
	const uint32_t id = (uint32_t)sqlite3_column_int64(statement, 0);
	const struct function function = {
		.name = strings_intern(reader->strings, database_text(statement, 1)),
		.file = strings_intern(reader->strings, database_text(statement, 2))
	};
	const struct graph_row row = { .rank = id,
				       .self[SIDE_RUN].value = sqlite3_column_int64(statement, 3),
				       .total[SIDE_RUN].value = sqlite3_column_int64(statement, 4) };
	slice_add_function(reader->slice, &function, id - 1);
	*array_push(&reader->rows) = row;
	if (id == 1)
		reader->slice->total[SIDE_RUN] = row.total[SIDE_RUN];
	return true;
}

int rank_tables_read_rank(struct slice *slice, const struct run *run, uint32_t counter, int64_t mpi_rank,
			  struct error *err)
{
	struct rank_reader reader = { .slice = slice, .strings = run->strings };
	const int rc =
		database_query(run->db,
			       "SELECT id, name, file, self, cumulative FROM ipp_rank_values"
			       " CROSS JOIN ipp_functions ON id = function_id"
			       " WHERE counter_id = :id AND mpi_rank = :first ORDER BY function_id",
			       &(struct bindings){ .id = run->counters.items[counter].id, .first = mpi_rank },
			       take_function, &reader, err);
	slice->is_flat = true;
	slice_take_rows(slice, reader.rows.items, false);
	slice_finish(slice, run->strings);
	return rc;
}

struct point_reader {
	struct rank_points *points;
	double period;
};

static bool take_point(sqlite3_stmt *row, void *context)
{
	const struct point_reader *reader = context;
	*array_push(reader->points) = (struct rank_point){
		.mpi_rank = sqlite3_column_int64(row, 0),
		.self = sqlite3_column_double(row, 1) * reader->period,
		.total = sqlite3_column_double(row, 2) * reader->period,
		.in_mpi = sqlite3_column_double(row, 3) * reader->period,
	};
	return true;
}

#define POINTS_OF(function)                                                            \
	"SELECT r.mpi_rank, self, cumulative, mpi_cumulative FROM ipp_ranks r"         \
	" LEFT JOIN ipp_rank_values v ON counter_id = :id AND v.mpi_rank = r.mpi_rank" \
	" AND function_id = " function " ORDER BY r.mpi_rank"

int rank_tables_read_function(struct rank_points *points, struct store *store, enum side side,
			      const struct slice *slice, const struct graph_row *row, struct error *err)
{
	const struct run *run = store_run(store, side);
	const uint32_t index =
		run && run->has_rank_table ? run_find_counter(run, slice->view.counter.name) : NO_INDEX;
	if (index == NO_INDEX)
		return 0;
	const struct bindings bindings = { .text = row ? row->function->name : "",
					   .id = run->counters.items[index].id,
					   .first = row ? (int64_t)slice_key(slice, row)->id + 1 : 1 };
	/* The baseline has other ids for its functions, so there the name is looked up. */
	const char *sql = row && side == SIDE_BASELINE
				  ? POINTS_OF("(SELECT id FROM ipp_functions WHERE name = :text)")
				  : POINTS_OF(":first");
	return store_query(
		store, side, sql, &bindings, take_point,
		&(struct point_reader){ points, (double)run->counters.items[index].counter.period }, err);
}
