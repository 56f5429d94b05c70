#include "navigator/data/rank_tables.h"

/* The functions of one rank have no edges. */
int slice_read_rank(struct slice *slice, const struct run *run, uint32_t counter, int64_t mpi_rank,
		    struct error *err)
{
	static const char sql[] = "SELECT id, name, file, self, cumulative FROM ipp_rank_values"
				  " CROSS JOIN ipp_functions ON id = function_id"
				  " WHERE counter_id = :id AND mpi_rank = :first ORDER BY function_id";
	const struct bindings bindings = { .id = run->counters.items[counter].id, .first = mpi_rank };
	struct query *query = database_select(run->db, sql, &bindings, err);
	ARRAY(struct graph_row) rows = { 0 };
	while (query_next(query)) {
		const struct function function = {
			.name = strings_intern(slice->strings, query_text(query, 1)),
			.file = strings_intern(slice->strings, query_text(query, 2))
		};
		struct graph_row *row = array_push(&rows);
		row->rank = (uint32_t)query_int(query, 0);
		row->self[SIDE_RUN].value = query_int(query, 3);
		row->total[SIDE_RUN].value = query_int(query, 4);
		slice_add_function(slice, &function, row->rank - 1);
		if (row->rank == 1)
			slice->total[SIDE_RUN] = row->total[SIDE_RUN];
	}
	slice->is_flat = true;
	slice_take_rows(slice, rows.items, false);
	slice_finish(slice);
	return query_end(query);
}

#define POINTS_OF(function)                                                            \
	"SELECT r.mpi_rank, self, cumulative, mpi_cumulative FROM ipp_ranks r"         \
	" LEFT JOIN ipp_rank_values v ON counter_id = :id AND v.mpi_rank = r.mpi_rank" \
	" AND function_id = " function " ORDER BY r.mpi_rank"

int rank_tables_read_function(struct rank_points *points, const struct run *run, enum side side,
			      const struct slice *slice, const struct graph_row *row, struct error *err)
{
	const struct run_counter *own = run_ranked_counter(run, slice->view.counter.name);
	if (!own)
		return 0;
	const struct bindings bindings = { .text = row ? row->function->name : "",
					   .id = own->id,
					   .first = row ? (int64_t)slice_key(slice, row)->id + 1 : 1 };
	/* The baseline has other ids for its functions, so there the name is looked up. */
	const char *sql = row && side == SIDE_BASELINE
				  ? POINTS_OF("(SELECT id FROM ipp_functions WHERE name = :text)")
				  : POINTS_OF(":first");
	const double period = (double)own->counter.period;
	struct query *query = database_select(run->db, sql, &bindings, err);
	while (query_next(query))
		*array_push(points) =
			(struct rank_point){ query_int(query, 0), query_real(query, 1) * period,
					     query_real(query, 2) * period, query_real(query, 3) * period };
	return query_end(query);
}
